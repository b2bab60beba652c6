//! The calls that tonic's own services answer: `Describe`, health and reflection.

use std::convert::Infallible;
use std::pin::Pin;

use bytes::Bytes;
use futures_util::stream;
use http_body::{Body as _, Frame};
use http_body_util::StreamBody;
use tokio::sync::mpsc;
use tonic::body::Body;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic::{Code, Request, Response, Status};
use tonic_health::ServingStatus;
use tonic_health::server::{HealthReporter, health_reporter};
use tower_service::Service;

use super::admission::Memory;
use super::call::Call;
use super::limits::Limits;
use super::outbox::{Answer, Pending};
use crate::games::Variant;
use crate::simd::Isa;
use crate::wire::pb::solver_service_server::{SolverService, SolverServiceServer};
use crate::wire::{DESCRIPTORS, SERVICE, pb};

/// The most that one of these calls may send in all.
const MAX_REQUEST_BYTES: usize = 32 << 10;

pub(super) struct Standard {
    routes: Routes,
    health: HealthReporter,
}

impl Standard {
    pub(super) async fn new(limits: &Limits) -> Result<Self, tonic_reflection::server::Error> {
        macro_rules! limited {
            ($service:expr) => {
                $service.accept_compressed(Gzip).max_decoding_message_size(MAX_REQUEST_BYTES)
            };
        }
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let (health, health_service) = health_reporter();
        health.set_service_status(SERVICE, ServingStatus::Serving).await;
        let routes = Routes::new(limited!(SolverServiceServer::new(Describe(description(limits)))))
            .add_service(limited!(health_service))
            .add_service(limited!(reflection().build_v1()?))
            .add_service(limited!(reflection().build_v1alpha()?));
        Ok(Self { routes: routes.prepare(), health })
    }

    pub(super) async fn stop_serving(&self) {
        for service in ["", SERVICE] {
            self.health.set_service_status(service, ServingStatus::NotServing).await;
        }
    }
}

fn description(limits: &Limits) -> pb::DescribeResponse {
    let memory = Memory::new(limits);
    let describe = |&variant: &Variant| pb::VariantInfo {
        variant: variant as i32,
        name: variant.name().into(),
        summary: variant.summary().into(),
        max_length: memory.game_limit.max_length(variant),
    };
    pb::DescribeResponse {
        version: env!("CARGO_PKG_VERSION").into(),
        variants: Variant::ALL.iter().map(describe).collect(),
        max_message_bytes: limits.max_message_bytes as u64,
        threads: limits.threads.get() as u32,
        simd: Isa::best().name().into(),
    }
}

/// The two streaming calls never get here: `route` gives them to handlers that account for memory.
struct Describe(pb::DescribeResponse);

#[tonic::async_trait]
impl SolverService for Describe {
    async fn describe(
        &self,
        _: Request<pb::DescribeRequest>,
    ) -> Result<Response<pb::DescribeResponse>, Status> {
        Ok(Response::new(self.0.clone()))
    }
}

/// Passes the call's bytes to tonic's router, and its reply back.
pub(super) async fn serve(call: &mut Call<'_>, head: http::request::Parts) -> Result<(), Status> {
    let (sender, mut frames) = mpsc::channel::<Result<Frame<Bytes>, Infallible>>(64);
    let body = Body::new(StreamBody::new(stream::poll_fn(move |cx| frames.poll_recv(cx))));
    let mut feed = Feed { sender: Some(sender), total: 0 };
    let mut responding =
        call.shared.standard.routes.clone().call(http::Request::from_parts(head, body));
    let response = call.until(|call, cx| {
        feed.pass_on(call)?;
        Pin::new(&mut responding).poll(cx).map(Ok::<_, Status>)
    });
    let Ok(response) = response.await??;
    let (head, mut body) = response.into_parts();
    let mut status = Status::from_header_map(&head.headers);
    while status.is_none() {
        let frame = call.until(|call, cx| {
            feed.pass_on(call)?;
            std::task::ready!(call.outbox.poll_fewer_than(1, cx));
            Pin::new(&mut body).poll_frame(cx).map(Option::transpose)
        });
        match frame.await??.map(Frame::into_data) {
            Some(Ok(bytes)) => call.outbox.push(Pending::Ready(Answer { bytes, _lease: None })),
            Some(Err(other)) => status = other.trailers_ref().and_then(Status::from_header_map),
            None => break,
        }
    }
    match status {
        Some(status) if status.code() == Code::Ok => Ok(()),
        status => Err(status.unwrap_or_else(|| Status::internal("the service gave no status"))),
    }
}

struct Feed {
    sender: Option<mpsc::Sender<Result<Frame<Bytes>, Infallible>>>,
    total: usize,
}

impl Feed {
    fn pass_on(&mut self, call: &mut Call) -> Result<(), Status> {
        let count = call.inbox.unused().len();
        self.total += count;
        if self.total > MAX_REQUEST_BYTES {
            return Err(Status::out_of_range(format!(
                "this call takes at most {MAX_REQUEST_BYTES} bytes"
            )));
        }
        if let Some(sender) = self.sender.as_ref().filter(|_| count > 0) {
            let sent =
                sender.try_send(Ok(Frame::data(Bytes::copy_from_slice(call.inbox.unused()))));
            if let Err(mpsc::error::TrySendError::Full(_)) = sent {
                return Err(Status::resource_exhausted(
                    "too many requests are unanswered; read while you write",
                ));
            }
            call.inbox.consume(count);
        }
        if call.inbox.ended() {
            self.sender = None;
        }
        Ok(())
    }
}
