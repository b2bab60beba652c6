//! gRPC by hand, for what a well-behaved library will not do.

use bytes::Bytes;
use h2::client::{ResponseFuture, SendRequest};
use prost::Message;
use tonic::Status;

use super::Server;

pub struct RawConnection(SendRequest<Bytes>);

pub struct RawCall {
    pub requests: h2::SendStream<Bytes>,
    response: ResponseFuture,
}

impl RawConnection {
    /// Replies stop after 64 KiB a call until they are read.
    pub async fn new(server: &Server) -> Self {
        let socket = tokio::net::TcpStream::connect(&server.address).await.unwrap();
        let mut builder = h2::client::Builder::new();
        builder.initial_connection_window_size(1 << 30).data_frame_budget(usize::MAX);
        let (sender, connection) = builder.handshake(socket).await.unwrap();
        tokio::spawn(connection);
        Self(sender)
    }

    pub async fn call(&self, method: &str) -> RawCall {
        let request =
            http::Request::post(format!("http://test/stonegame.v1.SolverService/{method}"));
        let request = request.header("content-type", "application/grpc").body(()).unwrap();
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

impl RawCall {
    /// Queues the bytes as a DATA frame of their own, window or no window.
    pub fn send(&mut self, bytes: Bytes) {
        self.requests.send_data(bytes, false).unwrap();
    }

    pub fn end(&mut self) {
        self.requests.send_data(Bytes::new(), true).unwrap();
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
        let (mut messages, mut rest) = (Vec::new(), &bytes[..]);
        while let Some(([_, len @ ..], after)) = rest.split_first_chunk::<5>()
            && let Some((message, after)) =
                after.split_at_checked(u32::from_be_bytes(*len) as usize)
        {
            messages.push(T::decode(message).unwrap());
            rest = after;
        }
        (messages, status)
    }
}
