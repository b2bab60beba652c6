//! The connection that a client's calls share, and when it is given up for a new one.
//!
//! A long game sends nothing for a while, so a quiet server is prompted with a health check. Frequent
//! pings would do as well, but gRPC servers in Go, and proxies built on them, hang up on those.
//!
//! Each call watches for signs of life. After a quarter of `longest_silence` with none, one call
//! sends the health check. After all of that time, the call fails and the channel is replaced.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::Semaphore;
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::metadata::{Ascii, MetadataValue};
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Endpoint};
use tonic::{Request, Response, Status};
use tonic_prost::ProstCodec;

use super::socket::{Connector, SignOfLife};
use crate::wire::pb::solver_service_client::SolverServiceClient;

/// Pings serve only to close the connection of a replaced channel. gRPC servers in Go allow one
/// ping every five minutes.
const PING_INTERVAL: Duration = Duration::from_secs(330);

/// HTTP/2 servers allow at least 100 streams, and the health check needs one of them.
const MOST_CALLS: usize = 99;

const HEALTH_CHECK: &str = "/grpc.health.v1.Health/Check";

pub(super) type Stub = SolverServiceClient<InterceptedService<Channel, Bearer>>;

#[derive(Clone)]
pub(super) struct Bearer(pub(super) Option<MetadataValue<Ascii>>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.clone());
        }
        Ok(request)
    }
}

pub(super) struct Target {
    pub(super) endpoint: Endpoint,
    pub(super) unix_path: Option<String>,
    pub(super) bearer: Bearer,
    /// After this long with no sign of life, a server counts as unavailable.
    pub(super) longest_silence: Duration,
}

pub(super) struct Connection {
    target: Target,
    current: Mutex<Arc<WatchedChannel>>,
    calls: Semaphore,
}

impl Connection {
    /// Connects on the first call.
    pub(super) fn new(target: Target) -> Self {
        let current = Mutex::new(WatchedChannel::open(&target));
        Self { target, current, calls: Semaphore::new(MOST_CALLS) }
    }

    /// Makes one try of a call, which fails if the server falls silent.
    pub(super) async fn call<T, F: Future<Output = Result<T, Status>>>(
        &self,
        call: impl FnOnce(Stub) -> F,
    ) -> Result<T, Status> {
        let _permit = self.calls.acquire().await;
        let watched = self.current.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let bearer = self.target.bearer.clone();
        // A line of a long row is larger than gRPC's default limit.
        let stub = SolverServiceClient::with_interceptor(watched.channel.clone(), bearer)
            .max_decoding_message_size(usize::MAX);
        let silence = self.target.longest_silence;
        tokio::select! {
            biased;
            outcome = call(stub) => outcome,
            never = watched.prompt_when_quiet_for(silence / 4) => match never {},
            () = watched.sign_of_life.missing_for(silence) => {
                self.replace(&watched);
                Err(Status::unavailable(format!("the server has been silent for {silence:?}")))
            }
        }
    }

    /// Does nothing if another call has replaced the `failed` channel already.
    fn replace(&self, failed: &Arc<WatchedChannel>) {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        if Arc::ptr_eq(&current, failed) {
            *current = WatchedChannel::open(&self.target);
        }
    }
}

struct WatchedChannel {
    channel: Channel,
    sign_of_life: SignOfLife,
    /// Held by the one call that prompts the server.
    prompting: Semaphore,
}

impl WatchedChannel {
    fn open(target: &Target) -> Arc<Self> {
        let sign_of_life = SignOfLife::new();
        let connector =
            Connector { unix_path: target.unix_path.clone(), sign_of_life: sign_of_life.clone() };
        let channel = target
            .endpoint
            .clone()
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_INTERVAL)
            .connect_with_connector_lazy(connector);
        Arc::new(Self { channel, sign_of_life, prompting: Semaphore::new(1) })
    }

    async fn prompt_when_quiet_for(&self, time: Duration) -> Infallible {
        loop {
            self.sign_of_life.missing_for(time).await;
            if let Ok(_permit) = self.prompting.try_acquire() {
                // Even a refusal is a sign of life.
                let _ = self.check_health().await;
            }
        }
    }

    async fn check_health(&self) -> Result<Response<()>, Status> {
        let mut grpc = Grpc::new(self.channel.clone());
        grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
        let path = PathAndQuery::from_static(HEALTH_CHECK);
        grpc.unary(Request::new(()), path, ProstCodec::default()).await
    }
}
