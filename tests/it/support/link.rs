use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket};
use tonic::transport::Endpoint;

use super::Server;

/// Carries one connection, with replies at about 400 KB a second.
pub struct SlowLink {
    port: u16,
    bytes_a_tick: Arc<AtomicUsize>,
}

impl SlowLink {
    pub async fn to(server: &Server) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let link = Self {
            port: listener.local_addr().unwrap().port(),
            bytes_a_tick: Arc::new(4096.into()),
        };
        let (socket, bytes_a_tick) = (TcpSocket::new_v4().unwrap(), link.bytes_a_tick.clone());
        socket.set_recv_buffer_size(32 << 10).unwrap();
        let (mut from_server, mut to_server) =
            socket.connect(server.address.parse().unwrap()).await.unwrap().into_split();
        tokio::spawn(async move {
            let (mut from_client, mut to_client) = listener.accept().await.unwrap().0.into_split();
            tokio::spawn(async move { tokio::io::copy(&mut from_client, &mut to_server).await });
            loop {
                tokio::time::sleep(Duration::from_millis(10)).await;
                let mut bytes = vec![0; bytes_a_tick.load(Relaxed)];
                if !bytes.is_empty() {
                    let Ok(count @ 1..) = from_server.read(&mut bytes).await else { break };
                    let _ = to_client.write_all(&bytes[..count]).await;
                }
            }
        });
        link
    }

    pub fn endpoint(&self) -> Endpoint {
        Endpoint::from_shared(format!("http://127.0.0.1:{}", self.port)).unwrap()
    }

    /// Stops reading from the server.
    pub fn freeze(&self) {
        self.bytes_a_tick.store(0, Relaxed);
    }
}
