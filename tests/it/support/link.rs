//! A network link on loopback, with a delay and a rate that all its connections share.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpSocket;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tonic::transport::Endpoint;

use super::{Server, Stub};

/// Stops when dropped, and cuts its connections.
pub struct Link {
    pub address: String,
    replies: Arc<Wire>,
    _accepting: JoinSet<()>,
}

/// One direction of the link.
struct Wire {
    delay: Duration,
    bytes_a_second: f64,
    /// When all that has been put on the wire will have left.
    free_at: Mutex<Instant>,
    frozen: AtomicBool,
}

impl Link {
    /// Each direction has this rate, and half of the round trip.
    pub fn new(server: &Server, round_trip: Duration, megabits_a_second: f64) -> Self {
        let bytes_a_second = megabits_a_second * 1e6 / 8.0;
        let [requests, replies] = [(); 2].map(|()| {
            let free_at = Mutex::new(Instant::now());
            Arc::new(Wire { delay: round_trip / 2, bytes_a_second, free_at, frozen: false.into() })
        });
        // A real thin link has a short queue, where loopback's buffers would grow to megabytes.
        let socket = move || {
            let socket = TcpSocket::new_v4().unwrap();
            if megabits_a_second < 100.0 {
                socket.set_recv_buffer_size(32 << 10).unwrap();
            }
            socket
        };
        let entrance = socket();
        let target = server.address.parse().unwrap();
        entrance.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let listener = entrance.listen(128).unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let back = replies.clone();
        let mut accepting = JoinSet::new();
        accepting.spawn(async move {
            let mut carrying = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                let Ok(server) = socket().connect(target).await else { continue };
                let [(from_client, to_client), (from_server, to_server)] =
                    [client, server].map(|end| {
                        end.set_nodelay(true).unwrap();
                        end.into_split()
                    });
                carrying.spawn(requests.clone().carry(from_client, to_server));
                carrying.spawn(back.clone().carry(from_server, to_client));
                while carrying.try_join_next().is_some() {}
            }
        });
        Self { address, replies, _accepting: accepting }
    }

    pub fn endpoint(&self) -> Endpoint {
        Endpoint::from_shared(format!("http://{}", self.address)).unwrap()
    }

    /// On a connection of its own, with windows that never hold a reply back.
    pub async fn stub(&self) -> Stub {
        let endpoint = self.endpoint().initial_stream_window_size(1 << 30);
        Stub::new(endpoint.initial_connection_window_size(1 << 30).connect().await.unwrap())
    }

    /// Stops reading from the server.
    pub fn freeze(&self) {
        self.replies.frozen.store(true, Relaxed);
    }
}

impl Wire {
    async fn carry(self: Arc<Self>, mut from: OwnedReadHalf, mut to: OwnedWriteHalf) {
        // Timers are coarse, so a sender may run this far ahead of the wire.
        const AHEAD: Duration = Duration::from_millis(5);
        let packet_bytes = (self.bytes_a_second / 200.0).clamp(1024.0, 65536.0) as usize;
        let (sender, mut in_flight) = tokio::sync::mpsc::channel(1024);
        let sending = async move {
            let mut packet = vec![0; packet_bytes];
            while let Ok(count @ 1..) = from.read(&mut packet).await {
                let sent_at = {
                    let mut free_at = self.free_at.lock().unwrap();
                    let time = Duration::from_secs_f64(count as f64 / self.bytes_a_second);
                    *free_at = Instant::now().max(*free_at) + time;
                    *free_at
                };
                if sender.send((sent_at + self.delay, packet[..count].to_vec())).await.is_err() {
                    break;
                }
                until(sent_at - AHEAD).await;
                if self.frozen.load(Relaxed) {
                    std::future::pending::<()>().await;
                }
            }
        };
        let delivering = async move {
            while let Some((arrival, packet)) = in_flight.recv().await {
                until(arrival).await;
                if to.write_all(&packet).await.is_err() {
                    break;
                }
            }
        };
        tokio::join!(sending, delivering);
    }
}

async fn until(time: Instant) {
    if time > Instant::now() {
        sleep_until(time).await;
    }
}
