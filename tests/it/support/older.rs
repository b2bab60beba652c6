//! A server that knows only the first release's fields, in front of a current one.

use futures_util::StreamExt;
use tokio::task::AbortHandle;
use tonic::codegen::BoxStream;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, Streaming};

use super::pb::solve_response::Outcome;
use super::pb::solver_service_server::{SolverService, SolverServiceServer};
use super::{Server, Stub, pb};

/// Stops when dropped.
pub struct Older {
    pub address: String,
    task: AbortHandle,
}

impl Older {
    /// With `describes_as_current` it is a pool of replicas, of which a newer one got `Describe`.
    pub async fn before(server: &Server, describes_as_current: bool) -> Self {
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let address = incoming.local_addr().unwrap().to_string();
        let service = Forgetful { stub: server.stub().await, describes_as_current };
        let router =
            tonic::transport::Server::builder().add_service(SolverServiceServer::new(service));
        Self { address, task: tokio::spawn(router.serve_with_incoming(incoming)).abort_handle() }
    }
}

impl Drop for Older {
    fn drop(&mut self) {
        self.task.abort();
    }
}

struct Forgetful {
    stub: Stub,
    describes_as_current: bool,
}

#[tonic::async_trait]
impl SolverService for Forgetful {
    async fn solve(
        &self,
        requests: Request<Streaming<pb::SolveRequest>>,
    ) -> Result<Response<BoxStream<pb::SolveResponse>>, Status> {
        let forget = |mut response: pb::SolveResponse| {
            match response.outcome.as_mut().unwrap() {
                Outcome::Solution(solution) => solution.finished = None,
                Outcome::Error(error) => (error.illegal_index, error.losses) = (None, vec![]),
            }
            response
        };
        let requests = requests.into_inner().map(Result::unwrap);
        let responses = self.stub.clone().solve(requests).await?.into_inner();
        Ok(Response::new(responses.map(move |response| response.map(forget)).boxed()))
    }

    async fn solve_batch(
        &self,
        request: Request<pb::SolveBatchRequest>,
    ) -> Result<Response<BoxStream<pb::SolveBatchResponse>>, Status> {
        let pb::SolveBatchRequest { variant, values, lengths, rules, raw_values, .. } =
            request.into_inner();
        let known = pb::SolveBatchRequest {
            variant,
            values,
            lengths,
            rules,
            raw_values,
            ..Default::default()
        };
        Ok(Response::new(self.stub.clone().solve_batch(known).await?.into_inner().boxed()))
    }

    async fn describe(
        &self,
        request: Request<pb::DescribeRequest>,
    ) -> Result<Response<pb::DescribeResponse>, Status> {
        let mut description = self.stub.clone().describe(request.into_inner()).await?.into_inner();
        description.features.retain(|_| self.describes_as_current);
        Ok(Response::new(description))
    }
}
