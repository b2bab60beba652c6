//! The service in tonic's own server, in this process.

use bytesize::ByteSize;
use stonegame::server::SolverService;
use tokio::runtime::Runtime;
use tonic::transport::server::TcpIncoming;

/// What the `embed` example sets.
pub const ROOMY_WINDOW: u32 = 1 << 30;

/// Stops when dropped.
pub struct Stock {
    pub service: SolverService,
    pub address: String,
    runtime: Option<Runtime>,
}

impl Stock {
    /// Takes the flags of `serve` that the service's builder has too.
    pub fn start(flags: &str, connection_window: u32) -> Self {
        let mut builder = SolverService::builder();
        for pair in flags.split_whitespace().collect::<Vec<_>>().chunks(2) {
            let size = || pair[1].parse::<ByteSize>().unwrap().0;
            let time = || humantime::parse_duration(pair[1]).unwrap();
            builder = match pair[0] {
                "--threads" => builder.threads(pair[1].parse().unwrap()),
                "--memory-limit" => builder.memory_limit(size()),
                "--max-message-size" => builder.max_message_size(size()),
                "--stall-timeout" => builder.stall_timeout(time()),
                "--patience" => builder.patience(time()),
                other => panic!("the builder has no {other}"),
            };
        }
        let service = builder.build().unwrap();
        let runtime = Runtime::new().unwrap();
        let incoming = {
            let _context = runtime.enter();
            TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap().with_nodelay(Some(true))
        };
        let address = incoming.local_addr().unwrap().to_string();
        let router = tonic::transport::Server::builder()
            .initial_stream_window_size(256 << 10)
            .initial_connection_window_size(connection_window)
            .add_service(service.clone());
        runtime.spawn(router.serve_with_incoming(incoming));
        Self { service, address, runtime: Some(runtime) }
    }
}

impl Drop for Stock {
    fn drop(&mut self) {
        self.runtime.take().unwrap().shutdown_background();
    }
}
