//! gRPC by hand, for what a well-behaved library will not do.

use bytes::Bytes;
use h2::client::{ResponseFuture, SendRequest};
use prost::Message;
use tonic::Status;

use super::{Server, game, pb};

/// Replies stop after this many bytes a call, until they are read.
pub const RAW_WINDOW: u32 = 65_535;

pub struct RawConnection(SendRequest<Bytes>);

pub struct RawCall {
    pub requests: h2::SendStream<Bytes>,
    pub response: ResponseFuture,
}

impl RawConnection {
    pub async fn new(server: &Server) -> Self {
        let socket = tokio::net::TcpStream::connect(&server.address).await.unwrap();
        let mut builder = h2::client::Builder::new();
        builder.initial_connection_window_size(1 << 30).data_frame_budget(usize::MAX);
        let (sender, connection) = builder.handshake(socket).await.unwrap();
        tokio::spawn(connection);
        Self(sender)
    }

    pub async fn call(&self, method: &str) -> RawCall {
        self.call_with(&format!("stonegame.v1.SolverService/{method}"), &[]).await
    }

    pub async fn call_with(&self, path: &str, headers: &[(&str, &str)]) -> RawCall {
        let mut request = http::Request::post(format!("http://test/{path}"));
        let has_type = headers.iter().any(|(name, _)| *name == "content-type");
        let usual = (!has_type).then_some(&("content-type", "application/grpc"));
        for (name, value) in usual.into_iter().chain(headers) {
            request = request.header(*name, value.as_bytes());
        }
        let request = request.body(()).unwrap();
        let (response, requests) =
            self.0.clone().ready().await.unwrap().send_request(request, false).unwrap();
        RawCall { requests, response }
    }
}

pub fn framed(message: &impl Message) -> Bytes {
    [&[0][..], &(message.encoded_len() as u32).to_be_bytes(), &message.encode_to_vec()]
        .concat()
        .into()
}

/// The whole messages at the start of these bytes.
pub fn unframed<T: Message + Default>(mut bytes: &[u8]) -> Vec<T> {
    let mut messages = Vec::new();
    while let Some(([_, len @ ..], after)) = bytes.split_first_chunk::<5>()
        && let Some((message, after)) = after.split_at_checked(u32::from_be_bytes(*len) as usize)
    {
        messages.push(T::decode(message).unwrap());
        bytes = after;
    }
    messages
}

impl RawCall {
    /// Queues the bytes as a DATA frame of their own, window or no window.
    pub fn send(&mut self, bytes: Bytes) {
        // The server may have answered already, which `read` reports.
        let _ = self.requests.send_data(bytes, false);
    }

    pub fn end(&mut self) {
        let _ = self.requests.send_data(Bytes::new(), true);
    }

    /// Waits for a reset, without reading.
    pub async fn reset_reason(&mut self) -> Result<h2::Reason, h2::Error> {
        std::future::poll_fn(|cx| self.requests.poll_reset(cx)).await
    }

    /// Every reply, and the status.
    pub async fn read<T: Message + Default>(self) -> (Vec<T>, Status) {
        let mut bytes = Vec::new();
        let read = async {
            let (head, mut body) = self.response.await?.into_parts();
            while let Some(data) = body.data().await.transpose()? {
                body.flow_control().release_capacity(data.len())?;
                bytes.extend(data);
            }
            Ok::<_, h2::Error>(body.trailers().await?.unwrap_or(head.headers))
        };
        let status = read
            .await
            .map_or_else(Status::from, |trailers| Status::from_header_map(&trailers).unwrap());
        (unframed(&bytes), status)
    }
}

/// Eight calls on one connection, each with more 15-byte frames than its window takes, and with no
/// reply read. Also returns the games of a call.
pub async fn tiny_frames_unread(server: &Server) -> (Vec<RawCall>, usize) {
    const GAMES: usize = 40_000;
    let connection = RawConnection::new(server).await;
    let mut calls = Vec::new();
    let tiny = framed(&game(pb::Variant::StoneGameIii, &[1, 2, 3, 7, 0, 0]));
    // All are opened first, because a server may end the connection over the first one's frames.
    for _ in 0..8 {
        calls.push(connection.call("Solve").await);
    }
    for call in &mut calls {
        (0..GAMES).for_each(|_| call.send(tiny.clone()));
        call.end();
    }
    (calls, GAMES)
}
