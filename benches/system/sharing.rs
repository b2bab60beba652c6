//! Peak memory, fairness and cancellation under load.

use std::time::{Duration, Instant};

use futures_util::FutureExt;
use tokio::task::JoinSet;
use tonic::Code;

use crate::common::{duration, memory_mib, quantile, selected};
use crate::support::*;

const LIMIT: &str = "--memory-limit 512MiB --stall-timeout 10s";

/// The service in tonic's own server, as a process whose memory can be measured.
pub async fn serve_stock() {
    let stock = Stock::start(LIMIT, ROOMY_WINDOW);
    println!("listening on {}\nmetrics on none", stock.address);
    std::future::pending().await
}

pub async fn run() {
    if selected("sharing memory") {
        println!("\n| Under --memory-limit 512MiB | Peak RSS | Outcome |\n|---|--:|---|");
        let zeros = |len: usize| pb::SolveBatchRequest {
            variant: 1,
            values: vec![0; 15_000_000 / (len + 1) * len],
            lengths: vec![len as u32; 15_000_000 / (len + 1)],
            ..Default::default()
        };
        let lined = pb::SolveRequest {
            include_line: true,
            ..game(pb::Variant::PredictTheWinner, &vec![0; 2_000_000])
        };
        let tiny = vec![framed(&classic()); 30_000];
        memory(
            Server::start(LIMIT),
            "60 connections, a 15 MB batch of zeros each",
            "SolveBatch",
            60,
            &[framed(&zeros(20))],
            true,
        )
        .await;
        memory(
            Server::start(LIMIT),
            "The same, never reading",
            "SolveBatch",
            60,
            &[framed(&zeros(20))],
            false,
        )
        .await;
        memory(
            Server::start(LIMIT),
            "60 connections, a line of 2 million moves each",
            "Solve",
            60,
            &[framed(&lined)],
            true,
        )
        .await;
        memory(
            Server::start(LIMIT),
            "20 connections, II with 20,000 piles each",
            "Solve",
            20,
            &[framed(&heavy(20_000))],
            true,
        )
        .await;
        let medium = [9000, 7000, 10_000, 5000].map(|piles| framed(&heavy(piles)));
        memory(
            Server::start(LIMIT),
            "60 connections, II with 5,000 to 10,000 piles",
            "Solve",
            60,
            &medium,
            true,
        )
        .await;
        memory(
            Server::start(LIMIT),
            "256 connections of 13-byte frames, never reading",
            "Solve",
            256,
            &tiny,
            false,
        )
        .await;
        let mut stock = std::process::Command::new(std::env::current_exe().unwrap());
        stock.arg("stock");
        memory(
            Server::spawn(stock),
            "The same, embedded in tonic's server",
            "Solve",
            256,
            &tiny,
            false,
        )
        .await;
    }
    if selected("sharing fairness") {
        fairness().await;
    }
    if selected("sharing cancel") {
        cancellation().await;
    }
}

async fn memory(
    server: Server,
    name: &str,
    method: &str,
    connections: usize,
    frames: &[bytes::Bytes],
    reads: bool,
) {
    let (mut calls, mut unread) = (JoinSet::new(), Vec::new());
    for _ in 0..connections {
        let mut call = RawConnection::new(&server).await.call(method).await;
        frames.iter().for_each(|frame| call.send(frame.clone()));
        call.end();
        if reads {
            calls.spawn(async { call.read::<()>().await.1.code() });
        } else {
            unread.push(call);
        }
    }
    let outcome = if reads {
        format!(
            "{} answered",
            calls.join_all().await.iter().filter(|&&code| code == Code::Ok).count()
        )
    } else {
        tokio::time::sleep(Duration::from_secs(15)).await;
        let reset = unread.iter_mut().filter_map(|call| call.reset_reason().now_or_never());
        format!("{} reset so far", reset.count())
    };
    println!("| {name} | {:.0} MiB | {outcome} |", memory_mib(server.pid(), "VmHWM").unwrap());
}

/// Keeps a stream of one game full until the set is dropped.
async fn flood(server: &Server, request: pb::SolveRequest, tasks: &mut JoinSet<()>) {
    let requests = tokio_stream::iter(std::iter::repeat_n(request, 100_000_000));
    let mut responses = server.stub().await.solve(requests).await.unwrap().into_inner();
    tasks.spawn(async move { while let Ok(Some(_)) = responses.message().await {} });
}

async fn fairness() {
    println!("\n| Beside 8 connections of 10,000-pile II | Median | p99 |\n|---|--:|--:|");
    let (server, mut load) = (Server::start(""), JoinSet::new());
    for _ in 0..8 {
        flood(&server, heavy(10_000), &mut load).await;
    }
    server.until_working(4).await;
    let (sender, mut responses) = open(&mut server.stub().await).await.unwrap();
    for (piles, place) in [(100, "in place"), (300, "on the pool")] {
        let (mut times, wanted) = (Vec::new(), scores_of(2, &heavy(piles).values));
        for _ in 0..1000 {
            tokio::time::sleep(Duration::from_millis(1)).await;
            let start = Instant::now();
            sender.send(heavy(piles)).unwrap();
            assert_eq!(responses.message().await.unwrap().unwrap().scores(), wanted);
            times.push(start.elapsed().as_nanos() as f64);
        }
        let [median, p99] = [0.5, 0.99].map(|share| duration(quantile(times.clone(), share)));
        println!("| {piles} piles, solved {place} | {median} | {p99} |");
    }

    let (server, mut times) = (Server::start(""), Vec::new());
    load = JoinSet::new();
    for floods in [0, 8] {
        for _ in 0..floods {
            flood(&server, heavy(300), &mut load).await;
        }
        let start = Instant::now();
        solve_all(&mut server.stub().await, vec![heavy(20_000)]).await.unwrap()[0].solution();
        times.push(duration(start.elapsed().as_nanos() as f64));
    }
    println!(
        "\nII, 20,000 piles: {} alone, {} under 8 floods of 300-pile games",
        times[0], times[1]
    );
}

async fn cancellation() {
    let (server, mut times) = (Server::start(""), Vec::new());
    for round in 0..20 {
        let mut call = RawConnection::new(&server).await.call("Solve").await;
        (0..6).for_each(|_| call.send(framed(&heavy(20_000))));
        server.until_working(2).await;
        tokio::time::sleep(Duration::from_millis(15 * round)).await;
        let start = Instant::now();
        call.requests.send_reset(h2::Reason::CANCEL);
        server.until_idle().await;
        times.push(start.elapsed().as_nanos() as f64);
    }
    let [median, longest] = [0.5, 1.0].map(|share| duration(quantile(times.clone(), share)));
    println!(
        "\nFrom a cancel to no job and no memory in use: median {median}, longest of 20 {longest}"
    );
}
