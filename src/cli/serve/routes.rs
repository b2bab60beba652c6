//! The services that `serve` offers, and the layers around them.

use tokio_util::sync::CancellationToken;
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};

use super::layers::{Bounded, CallLog, Gate};
use crate::proto::FILE_DESCRIPTOR_SET;
use crate::server::SolverService;

/// The largest request of health or reflection.
const MAX_REQUEST_BYTES: usize = 32 << 10;

pub(super) type Services = CallLog<Gate<Routes>>;

/// `closing` ends the calls of health and reflection.
pub(super) fn services(
    solver: &SolverService,
    health: &HealthReporter,
    token: Option<&str>,
    closing: &CancellationToken,
) -> Result<Services, tonic_reflection::server::Error> {
    // Health has slots of its own, so that a busy server does not look dead.
    let (slots, health_slots) = (solver.call_slots(), solver.call_slots().as_many_again());
    macro_rules! bounded {
        ($service:expr, $slots:expr) => {{
            let service =
                $service.accept_compressed(Gzip).max_decoding_message_size(MAX_REQUEST_BYTES);
            Bounded::new(service, $slots, closing)
        }};
    }
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let health = HealthServer::new(HealthService::from_health_reporter(health.clone()));
    let routes = Routes::new(solver.clone())
        .add_service(bounded!(health, &health_slots))
        .add_service(bounded!(reflection().build_v1()?, slots))
        .add_service(bounded!(reflection().build_v1alpha()?, slots));
    Ok(CallLog(Gate::new(routes.prepare(), token, solver.counters().clone())))
}
