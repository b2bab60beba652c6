//! Binds addresses and accepts connections.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use socket2::{Domain, Socket, Type};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;

use super::Shared;
use super::metrics::Refusal;

const DEFAULT_PORT: u16 = 50051;
const BACKOFF: [Duration; 2] = [Duration::from_millis(10), Duration::from_secs(1)];

pub(crate) fn bind_default() -> Result<Vec<TcpListener>, String> {
    bind(&[format!("localhost:{DEFAULT_PORT}")])
}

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

/// Serves each connection that finds a free slot, until the server closes.
pub(super) async fn accept<F: Future<Output = ()> + Send + 'static>(
    shared: Arc<Shared>,
    listener: TcpListener,
    slots: Arc<Semaphore>,
    tasks: TaskTracker,
    serve: fn(Arc<Shared>, TcpStream, SocketAddr) -> F,
) {
    let [shortest, longest] = BACKOFF;
    let (mut backoff, mut was_full) = (shortest, false);
    while let Some(accepted) = shared.shutdown.closing.run_until_cancelled(listener.accept()).await
    {
        let (socket, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => continue,
            // Out of file descriptors, most likely. Trying again at once would spin.
            Err(error) => {
                tracing::warn!(%error, ?backoff, "cannot accept a connection");
                shared.metrics.refused(Refusal::AcceptFailed);
                shared.shutdown.closing.run_until_cancelled(tokio::time::sleep(backoff)).await;
                backoff = (2 * backoff).min(longest);
                continue;
            }
        };
        backoff = shortest;
        let Ok(slot) = slots.clone().try_acquire_owned() else {
            if !std::mem::replace(&mut was_full, true) {
                tracing::warn!(%peer, "at the limit of connections; closing new ones");
            }
            shared.metrics.refused(Refusal::TooManyConnections);
            continue;
        };
        was_full = false;
        let serving = serve(shared.clone(), socket, peer);
        tasks.spawn(async move {
            serving.await;
            drop(slot);
        });
    }
}
