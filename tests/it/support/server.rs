//! The service under test: the `serve` command in a process, or tonic's server in this one.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};

use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use tonic::transport::{Channel, Endpoint};

use super::pb::solver_service_client::SolverServiceClient;
use super::{
    RAW_WINDOW, ROOMY_WINDOW, RawCall, RawConnection, Stock, command, eventually, framed, zeros,
};

pub type Stub = SolverServiceClient<Channel>;

/// Where the service runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    Serve,
    Stock,
}

impl Host {
    pub fn start(self, flags: &str) -> Server {
        match self {
            Self::Serve => Server::start(flags),
            Self::Stock => Stock::start(flags, ROOMY_WINDOW).into(),
        }
    }

    /// What this host's messages call the setting behind a flag.
    pub fn name_of(self, flag: &str) -> String {
        match self {
            Self::Serve => flag.into(),
            Self::Stock => flag[2..].replace('-', "_"),
        }
    }
}

/// Stops when dropped.
pub struct Server {
    pub address: String,
    running: Running,
}

enum Running {
    Process(Process),
    Stock(Stock),
}

struct Process {
    child: Child,
    monitor: String,
    http: Option<String>,
    log: Arc<Mutex<String>>,
}

impl From<Stock> for Server {
    fn from(stock: Stock) -> Self {
        Self { address: stock.address.clone(), running: Running::Stock(stock) }
    }
}

pub const ANY_PORT: &str = "serve --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0";

impl Server {
    pub fn start(flags: &str) -> Self {
        Self::spawn(command(&format!("{ANY_PORT} {flags}")))
    }

    /// The command must print a `listening on` line and then a `metrics on` line.
    pub fn spawn(command: Command) -> Self {
        let (server, start_reading) = Self::spawn_with_unread_log(command);
        drop(start_reading);
        server
    }

    /// Its stderr is a pipe that is not read until the sender is dropped.
    pub fn spawn_with_unread_log(mut command: Command) -> (Self, mpsc::Sender<()>) {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (start_reading, started) = mpsc::channel();
        let log = Arc::<Mutex<String>>::default();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let sink = log.clone();
        std::thread::spawn(move || {
            let _ = started.recv();
            for line in stderr.lines().map_while(Result::ok) {
                *sink.lock().unwrap() += &(line + "\n");
            }
        });
        let mut lines = Vec::new();
        for line in BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap) {
            lines.push(line.clone());
            if line.starts_with("metrics on ") {
                break;
            }
        }
        let after =
            |prefix| lines.iter().find_map(|line| Some(line.strip_prefix(prefix)?.to_owned()));
        let address = after("listening on ").expect("the server did not start");
        let monitor = after("metrics on ").expect("the server did not start");
        let process = Process { child, monitor, http: after("http on "), log };
        (Self { address, running: Running::Process(process) }, start_reading)
    }

    fn process(&self) -> &Process {
        let Running::Process(process) = &self.running else { panic!("it is not a process") };
        process
    }

    pub fn http_address(&self) -> &str {
        self.process().http.as_deref().expect("it has no --http-listen")
    }

    pub fn metrics_address(&self) -> &str {
        &self.process().monitor
    }

    pub fn pid(&self) -> u32 {
        self.process().child.id()
    }

    pub fn endpoint(&self) -> Endpoint {
        let endpoint = Endpoint::from_shared(format!("http://{}", self.address)).unwrap();
        endpoint.initial_stream_window_size(1 << 20).initial_connection_window_size(1 << 30)
    }

    pub async fn channel(&self) -> Channel {
        self.endpoint().connect().await.unwrap()
    }

    /// On a connection of its own.
    pub async fn stub(&self) -> Stub {
        Stub::new(self.channel().await)
    }

    /// The whole HTTP response.
    pub fn get(&self, path: &str) -> String {
        let mut socket = std::net::TcpStream::connect(self.metrics_address()).unwrap();
        let mut response = String::new();
        socket.write_all(format!("GET {path} HTTP/1.1\r\nhost: test\r\n\r\n").as_bytes()).unwrap();
        socket.read_to_string(&mut response).unwrap();
        response
    }

    /// The sum of the samples whose name and labels start so.
    pub fn metric(&self, start: &str) -> u64 {
        let text = match &self.running {
            Running::Process(_) => self.get("/metrics"),
            Running::Stock(stock) => stock.service.metrics(),
        };
        let start = format!("stonegame_{start}");
        let samples = text.lines().filter(|line| line.starts_with(&start));
        samples.map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
    }

    pub fn refusals(&self, reason: &str) -> u64 {
        self.metric(&format!("refusals_total{{reason=\"{reason}\""))
    }

    pub async fn until_working(&self, jobs: u64) {
        eventually("jobs run", || self.metric("jobs") >= jobs && self.metric("memory_in_use") > 0)
            .await;
    }

    /// A batch that is accepted and cannot finish, because its replies are not read yet.
    pub async fn unread_batch(&self, rows: usize) -> RawCall {
        let before = self.metric("games_total");
        let mut call = RawConnection::new(self).await.call("SolveBatch").await;
        call.send(framed(&zeros(rows)));
        call.end();
        // A row takes three bytes of the reply.
        let window_is_full = || self.metric("games_total") - before > u64::from(RAW_WINDOW) / 3;
        eventually("its replies fill the window", window_is_full).await;
        call
    }

    pub async fn until_idle(&self) {
        let is_idle =
            || ["jobs", "memory_in_use", "open_streams"].iter().all(|name| self.metric(name) == 0);
        eventually("the work stopped and the memory came back", is_idle).await;
    }

    pub fn log(&self) -> String {
        self.process().log.lock().unwrap().clone()
    }

    pub async fn until_logged(&self, text: &str) {
        eventually(&format!("the log has {text:?}"), || self.log().contains(text)).await;
    }

    pub fn signal(&self, name: &str) {
        send_signal(self.pid(), name);
    }

    /// Returns once every thread has stopped, which the signal alone does not promise.
    pub fn freeze(&self) {
        self.signal("STOP");
        let pid = Pid::from_raw(self.pid() as i32).unwrap();
        waitid(WaitId::Pid(pid), WaitIdOptions::STOPPED).unwrap();
    }

    pub async fn exit_code(&mut self) -> Option<i32> {
        let Running::Process(Process { child, .. }) = &mut self.running else { return None };
        eventually("the server exits", || child.try_wait().unwrap().is_some()).await;
        child.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn send_signal(pid: u32, name: &str) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).status().unwrap().success()
    );
}
