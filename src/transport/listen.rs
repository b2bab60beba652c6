//! Binds addresses and accepts connections.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use socket2::{Domain, Socket, Type};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;

const SHORTEST_BACKOFF: Duration = Duration::from_millis(10);
const LONGEST_BACKOFF: Duration = Duration::from_secs(1);

/// Binds every address that each `HOST:PORT` stands for. An empty host means `localhost`.
pub(crate) fn bind(names: &[String]) -> Result<Vec<TcpListener>, String> {
    let resolved = names.iter().map(|name| {
        resolve(name).map_err(|error| format!("cannot listen on {name:?}: {error}; give HOST:PORT"))
    });
    let resolved = resolved.collect::<Result<Vec<_>, _>>()?;
    // `[::]` takes IPv4 as well, unless that would clash with an IPv4 address in the list.
    let only_v6 = resolved.iter().flatten().any(SocketAddr::is_ipv4);
    let mut listeners = Vec::new();
    for addresses in resolved {
        let mut port = None;
        for mut address in addresses {
            address.set_port(port.unwrap_or(address.port()));
            match bind_one(address, only_v6)
                .and_then(|listener| Ok((listener.local_addr()?, listener)))
            {
                Ok((bound, listener)) => {
                    port = Some(bound.port());
                    listeners.push(listener);
                }
                // A name's IPv6 address on a machine without IPv6.
                Err(error)
                    if port.is_some()
                        && address.is_ipv6()
                        && error.kind() != ErrorKind::AddrInUse => {}
                Err(error) => return Err(format!("cannot listen on {address}: {error}")),
            }
        }
    }
    Ok(listeners)
}

/// IPv4 first.
fn resolve(name: &str) -> io::Result<Vec<SocketAddr>> {
    // Not left to the resolver, which often knows only one of the two.
    if let Some(("" | "localhost", port)) = name.split_once(':')
        && let Ok(port) = port.parse()
    {
        return Ok(vec![(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()]);
    }
    let mut addresses: Vec<_> = name.to_socket_addrs()?.collect();
    addresses.sort();
    addresses.dedup();
    Ok(addresses)
}

fn bind_one(address: SocketAddr, only_v6: bool) -> io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(only_v6)?;
    }
    // On Windows this option would let two servers share a port.
    socket.set_reuse_address(cfg!(unix))?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(1024)?;
    TcpListener::from_std(socket.into())
}

/// Why a connection was not served.
pub(crate) enum AcceptProblem {
    Failed,
    NoFreeSlot,
}

/// Spawns `serve` for each connection that finds a free slot. It runs until it is dropped.
pub(crate) async fn accept<F: Future<Output = ()> + Send + 'static>(
    listener: TcpListener,
    slots: Arc<Semaphore>,
    tasks: TaskTracker,
    count: impl Fn(AcceptProblem),
    serve: impl Fn(TcpStream, SocketAddr) -> F,
) {
    let (mut backoff, mut was_full) = (SHORTEST_BACKOFF, false);
    loop {
        let (socket, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => continue,
            // Out of file descriptors, most likely. Trying again at once would spin.
            Err(error) => {
                tracing::warn!(%error, ?backoff, "cannot accept a connection");
                count(AcceptProblem::Failed);
                tokio::time::sleep(backoff).await;
                backoff = (2 * backoff).min(LONGEST_BACKOFF);
                continue;
            }
        };
        backoff = SHORTEST_BACKOFF;
        let Ok(slot) = slots.clone().try_acquire_owned() else {
            if !std::mem::replace(&mut was_full, true) {
                tracing::warn!(%peer, "at the limit of connections; closing new ones");
            }
            count(AcceptProblem::NoFreeSlot);
            continue;
        };
        was_full = false;
        // This fails only on a socket that is already broken, which its first read reports.
        let _ = socket.set_nodelay(true);
        let serving = serve(socket, peer);
        tasks.spawn(async move {
            serving.await;
            drop(slot);
        });
    }
}
