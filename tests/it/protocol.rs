//! The service's methods, and gRPC's interop behaviours.

use pb::{ErrorCode, SolveRequest, SolveResponse, Variant};
use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;

use super::HOST;
use crate::support::*;

#[tokio::test]
async fn empty_stream_and_ping_pong() {
    let server = HOST.start("");
    let mut stub = server.stub().await;
    assert_eq!(solve_all(&mut stub, vec![]).await.unwrap(), []);
    let (sender, mut responses) = open(&mut stub).await.unwrap();
    for request in
        [classic(), heavy(2000), game(Variant::PredictTheWinner, &[7; 50_001]), classic()]
    {
        let wanted = scores_of(request.variant, &request.values);
        sender.send(request).unwrap();
        assert_eq!(responses.message().await.unwrap().unwrap().scores(), wanted);
    }
    drop(sender);
    assert_eq!(responses.message().await.unwrap(), None);
}

#[tokio::test]
async fn a_long_mixed_stream_is_answered_in_order() {
    let server = HOST.start("--threads 3");
    let rng = &mut fastrand::Rng::with_seed(1);
    let variants = variant_numbers();
    let request = |index: usize| {
        let len = if index.is_multiple_of(500) { rng.usize(..1200) } else { rng.usize(..30) };
        SolveRequest {
            variant: *rng.choice(&variants).unwrap(),
            values: random_row(rng, len),
            id: index.to_string(),
            ..Default::default()
        }
    };
    let requests: Vec<_> = (0..30_000).map(request).collect();
    let responses = solve_all(&mut server.stub().await, requests.clone()).await.unwrap();
    assert_eq!(responses.len(), requests.len());
    for (request, response) in requests.iter().zip(responses) {
        assert_eq!(
            (&response.id, response.scores()),
            (&request.id, scores_of(request.variant, &request.values))
        );
    }
    assert_eq!(server.metric("games_total"), 30_000);
    assert!(server.metric("batch_games_count") < 10_000, "waiting messages were not gathered");
    if HOST == Host::Serve {
        server.until_logged("games=30000").await;
        assert_eq!(server.log().matches("method=").count(), 1);
    }
}

#[tokio::test]
async fn a_bad_game_gets_its_own_error() {
    let server = HOST.start("");
    let rules = Some(pb::Rules { max_take: 0, initial_m: 2 });
    let limit = format!("{} 1.0 GiB", HOST.name_of("--memory-limit"));
    let bad = [
        (SolveRequest { variant: 0, ..classic() }, ErrorCode::UnknownVariant, "VARIANT_PIZZA"),
        (SolveRequest { variant: 99, ..classic() }, ErrorCode::UnknownVariant, "99"),
        (SolveRequest { variant: 1510, ..classic() }, ErrorCode::UnknownVariant, "another kind"),
        (SolveRequest { rules, ..classic() }, ErrorCode::InvalidRules, "initial_m"),
        (game(Variant::CoinGame, &[i64::MIN]), ErrorCode::Overflow, "2^63"),
        (SolveRequest { played: vec![1, 4], ..classic() }, ErrorCode::IllegalMove, "played[1]"),
        (SolveRequest { id: "x".repeat(1025), ..classic() }, ErrorCode::TooLarge, "1024"),
        (heavy(1_000_000), ErrorCode::TooLarge, &limit),
        (game(Variant::Pizza, &[1; 500_000]), ErrorCode::TooLarge, "allows a game 10.0s"),
    ];
    let requests = bad.iter().flat_map(|(request, ..)| [request.clone(), classic()]).collect();
    let responses = solve_all(&mut server.stub().await, requests).await.unwrap();
    assert_eq!(responses.len(), 2 * bad.len());
    for (pair, (request, code, cause)) in responses.chunks(2).zip(bad) {
        assert_eq!(server.stub().await.solve_one(request).await.unwrap().into_inner(), pair[0]);
        assert_eq!((pair[0].error().code(), &pair[1].solution().answer[..]), (code, "Bimal"));
        assert_mentions(&pair[0].error().message, &[cause]);
    }
    assert_eq!(server.metric(r#"games_total{variant="coin-game",outcome="overflow""#), 2);
}

#[tokio::test]
async fn analysis_and_rules_reach_the_solver() {
    let server = HOST.start("");
    let graded = SolveRequest {
        played: vec![3, 2],
        include_line: true,
        include_moves: true,
        include_losses: true,
        ..game(Variant::PredictTheWinner, &[1, 5, 233, 7])
    };
    let rules = Some(pb::Rules { max_take: u32::MAX, initial_m: 0 });
    let mut stub = server.stub().await;
    let responses =
        solve_all(&mut stub, vec![graded, SolveRequest { rules, ..classic() }]).await.unwrap();
    let solution = responses[0].solution();
    assert_eq!((&solution.losses[..], &solution.line[..]), (&[444, 0][..], &[1, 0][..]));
    assert_eq!(solution.moves[1], pb::MoveValue { r#move: 0, margin: -230, loss: 8 });
    assert_eq!(responses[1].scores(), (13, 0));
    let request =
        pb::SolveBatchRequest { rules, ..batch(Variant::StoneGameIii, &[classic().values]) };
    assert_eq!(solve_batch(&mut stub, request).await.unwrap().scores(), [(13, 0)]);
}

#[tokio::test]
async fn batches_in_every_encoding() {
    let server = HOST.start("");
    let rng = &mut fastrand::Rng::with_seed(2);
    let mut stub = server.stub().await;
    let sizes = variant_numbers().into_iter().flat_map(|variant| [(variant, 0), (variant, 300)]);
    for (variant, count) in sizes.chain([(Variant::StoneGameIii.into(), 30_000)]) {
        let rows: Vec<Vec<i64>> =
            (0..count).map(|_| (0..rng.usize(..60)).map(|_| rng.i8(..).into()).collect()).collect();
        let wanted: Vec<_> = rows.iter().map(|row| scores_of(variant, row)).collect();
        let packed = batch(variant.try_into().unwrap(), &rows);
        for request in
            [1, 2, 4, 8].map(|size| as_raw(packed.clone(), size)).into_iter().chain([packed])
        {
            assert_eq!(
                solve_batch(&mut stub, request).await.unwrap().scores(),
                wanted,
                "variant {variant}"
            );
        }
    }
    server.until_idle().await;
}

#[tokio::test]
async fn failed_rows_keep_their_places_and_parts_fit_a_default_client() {
    let server = HOST.start("");
    let mut rows = vec![vec![i64::MIN]; 60_000];
    (rows[1], rows[30_000], rows[30_001]) = (vec![2, 7, 9, 4, 4], vec![1; 1_000_000], vec![]);
    let whole =
        solve_batch(&mut server.stub().await, batch(Variant::StoneGameIi, &rows)).await.unwrap();
    let failed: Vec<u32> = (0..60_000).filter(|row| ![1, 30_001].contains(row)).collect();
    assert_eq!(whole.errors.iter().map(|error| error.index).collect::<Vec<_>>(), failed);
    assert_eq!(whole.errors[29_999].error.as_ref().unwrap().code(), ErrorCode::TooLarge);
    assert_eq!(
        (&whole.verdicts[..3], whole.verdicts[30_001], whole.scores()[1]),
        (&[0, 2, 0][..], 3, (10, 16))
    );
}

#[tokio::test]
async fn a_misshapen_batch_is_refused_with_its_numbers() {
    let server = HOST.start("");
    let good = batch(Variant::StoneGameIii, &[vec![1, 2, 3]]);
    let raw = |r#type, bytes| pb::SolveBatchRequest {
        raw_values: Some(pb::RawValues { r#type, data: vec![0; bytes].into() }),
        ..as_raw(good.clone(), 1)
    };
    let cases: [(_, &[&str]); 8] = [
        (
            pb::SolveBatchRequest { lengths: vec![u32::MAX, 4], ..good.clone() },
            &["4294967299", "3 values"],
        ),
        (pb::SolveBatchRequest { values: vec![1, 2, 3], ..raw(1, 3) }, &["not both", "3 values"]),
        (raw(3, 13), &["13 bytes", "4-byte"]),
        (raw(0, 3), &["type is 0"]),
        (raw(9, 3), &["type is 9"]),
        (pb::SolveBatchRequest { variant: 0, ..good.clone() }, &["no variant"]),
        (pb::SolveBatchRequest { variant: 42, ..good.clone() }, &["42"]),
        (
            pb::SolveBatchRequest {
                rules: Some(pb::Rules { max_take: 0, initial_m: 1 }),
                ..good.clone()
            },
            &["initial_m"],
        ),
    ];
    for (request, mentions) in cases {
        let status = solve_batch(&mut server.stub().await, request).await.unwrap_err();
        assert_eq!(status.code(), Code::InvalidArgument);
        assert_mentions(status.message(), mentions);
    }
}

#[tokio::test]
async fn describe_reports_the_true_limits() {
    let server = HOST.start("--threads 3 --memory-limit 32MiB");
    let mut stub = server.stub().await;
    let description = stub.describe(pb::DescribeRequest {}).await.unwrap().into_inner();
    assert_eq!((description.threads, description.max_message_bytes), (3, 3 << 20));
    assert_eq!(description.variants.len(), stonegame::Variant::ALL.len());
    for info in description.variants {
        assert_eq!(library_variant(info.variant).name(), info.name);
        let row = |extra| game(info.variant(), &vec![1; info.max_length as usize + extra]);
        let responses = solve_all(&mut stub, vec![row(0), row(1)]).await.unwrap();
        assert_eq!(responses[0].scores(), scores_of(info.variant, &row(0).values));
        assert_eq!(responses[1].error().code(), ErrorCode::TooLarge);

        let analysed = |extra| {
            let mut values = vec![1; info.max_analysis_length as usize + extra];
            values[0] = 0;
            // Too many to be legal, but a game is admitted before its moves are looked at.
            let played = vec![0; values.len()];
            SolveRequest {
                played,
                include_line: true,
                include_moves: true,
                include_losses: true,
                ..game(info.variant(), &values)
            }
        };
        let requests =
            vec![SolveRequest { played: vec![], ..analysed(0) }, analysed(0), analysed(1)];
        let responses = solve_all(&mut stub, requests).await.unwrap();
        assert!(!responses[0].solution().line.is_empty());
        let codes = [1, 2].map(|place| responses[place].error().code());
        assert_eq!(codes, [ErrorCode::IllegalMove, ErrorCode::TooLarge], "{}", info.name);
    }
}

#[tokio::test]
async fn gzip_both_ways_within_the_message_limit() {
    let server = HOST.start("--max-message-size 200KiB");
    let mut stub = server.stub().await.send_compressed(Gzip).accept_compressed(Gzip);
    let lined =
        |len| SolveRequest { include_line: true, ..game(Variant::StoneGameIii, &vec![0; len]) };
    let response =
        stub.solve(tokio_stream::iter([lined(4), lined(5000), lined(100_000)])).await.unwrap();
    assert_eq!(response.metadata().get("grpc-encoding").unwrap(), "gzip");
    let responses = collect(response.into_inner()).await.unwrap();
    assert_eq!(
        responses.iter().map(|r| r.solution().line.len()).collect::<Vec<_>>(),
        [4, 5000, 100_000]
    );
    let rows = vec![classic().values; 20_000];
    assert_eq!(
        solve_batch(&mut stub, batch(Variant::StoneGameIii, &rows)).await.unwrap().scores(),
        [(6, 7); 20_000]
    );
    for mut stub in [stub, server.stub().await] {
        let status = solve_all(&mut stub, vec![lined(300_000)]).await.unwrap_err();
        assert_eq!(status.code(), Code::OutOfRange);
        assert_mentions(status.message(), &["204800", &HOST.name_of("--max-message-size")]);
    }
    assert_eq!(server.refusals("message_too_large"), 2);
    server.until_idle().await;
}

#[tokio::test]
async fn games_before_a_broken_message_are_answered() {
    let server = HOST.start("");
    let connection = RawConnection::new(&server).await;
    let broken: [&[u8]; 4] =
        [&[0, 0, 0, 0, 2, 0x12, 9], &[0, 0, 0, 0, 9, 8], &[1, 0, 0, 0, 0], &[0, 0, 1, 0, 0]];
    for bytes in broken {
        let mut call = connection.call("Solve").await;
        call.send([&framed(&heavy(900))[..], &framed(&classic()), bytes].concat().into());
        call.end();
        let (responses, status) = call.read::<SolveResponse>().await;
        assert_eq!((responses.len(), status.code()), (2, Code::Internal), "{bytes:?}");
    }
    server.until_idle().await;
}

#[tokio::test]
async fn unimplemented_method() {
    let server = HOST.start("");
    let mut call = RawConnection::new(&server).await.call("Nothing").await;
    call.end();
    assert_eq!(call.read::<()>().await.1.code(), Code::Unimplemented);
}

#[tokio::test]
async fn solve_one_answers_as_solve_does() {
    let server = HOST.start("");
    let mut stub = server.stub().await;
    let lined = SolveRequest { include_line: true, id: "a".into(), ..heavy(300) };
    for request in [classic(), lined, game(Variant::PredictTheWinner, &[700; 50_001])] {
        let one = stub.solve_one(request.clone()).await.unwrap().into_inner();
        assert_eq!(one.scores(), scores_of(request.variant, &request.values));
        assert_eq!([one], solve_all(&mut stub, vec![request]).await.unwrap()[..]);
    }
}

#[tokio::test]
async fn a_method_with_one_request_refuses_none_and_two() {
    let server = HOST.start("");
    let connection = RawConnection::new(&server).await;
    let methods = [
        ("SolveOne", framed(&classic())),
        ("SolveOne", framed(&game(Variant::StoneGameIii, &[0; 50_000]))),
        ("SolveBatch", framed(&zeros(1))),
        ("SolveBatch", framed(&zeros(10_000))),
        ("Describe", framed(&())),
    ];
    for (method, message) in methods {
        for (at_once, later) in [(0, 0), (2, 0), (1, 1)] {
            let mut call = connection.call(method).await;
            call.send(message.repeat(at_once).into());
            if later > 0 {
                let mut body = (&mut call.response).await.unwrap().into_body();
                call.send(message.clone());
                while body.data().await.is_some() {}
                let trailers = body.trailers().await.unwrap().unwrap();
                assert_eq!(trailers["grpc-status"], "13", "{method}");
                continue;
            }
            call.end();
            let status = call.read::<()>().await.1;
            assert_eq!(status.code(), Code::Internal, "{method}");
            assert_mentions(status.message(), &["one request"]);
        }
    }
}

/// Headers commit a call, and no client or proxy retries it after them.
#[tokio::test]
async fn only_a_stream_gets_headers_before_its_first_reply() {
    let server = HOST.start("");
    let connection = RawConnection::new(&server).await;
    for method in ["SolveOne", "SolveBatch", "Describe"] {
        let mut call = connection.call(method).await;
        let stream = connection.call("Solve").await.response.await.unwrap();
        assert!(!stream.headers().contains_key("grpc-status"));
        call.end();
        let headers = call.response.await.unwrap().into_parts().0.headers;
        assert_eq!(headers["grpc-status"], "13", "{method} should end in its headers");
    }
}

#[tokio::test]
async fn a_deadline_that_has_passed_is_never_answered() {
    let server = HOST.start("");
    let connection = RawConnection::new(&server).await;
    for method in ["Solve", "SolveOne", "SolveBatch", "Describe"] {
        for timeout in ["0n", "1n", "0H"] {
            let path = format!("stonegame.v1.SolverService/{method}");
            let mut call = connection.call_with(&path, &[("grpc-timeout", timeout)]).await;
            call.send(framed(&pb::SolveBatchRequest { variant: 1, ..Default::default() }));
            call.end();
            let (replies, status) = call.read::<()>().await;
            assert_eq!((replies.len(), status.code()), (0, Code::DeadlineExceeded), "{method}");
        }
    }
}

#[tokio::test]
async fn gzip_of_several_members_or_a_false_length_is_read_for_what_it_is() {
    let server = HOST.start("--memory-limit 64MiB");
    let gzip = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        std::io::Write::write_all(&mut encoder, bytes).unwrap();
        encoder.finish().unwrap()
    };
    let message = framed(&zeros(300_000)).slice(5..);
    let (front, back) = message.split_at(message.len() - 10);
    let mut lying = gzip(&message);
    *lying.last_chunk_mut().unwrap() = [0; 4];
    for (payload, rows, code) in
        [([gzip(front), gzip(back)].concat(), 300_000, Code::Ok), (lying, 0, Code::Internal)]
    {
        let connection = RawConnection::new(&server).await;
        let path = "stonegame.v1.SolverService/SolveBatch";
        let mut call = connection.call_with(path, &[("grpc-encoding", "gzip")]).await;
        call.send([&[1][..], &(payload.len() as u32).to_be_bytes(), &payload].concat().into());
        call.end();
        let (parts, status) = call.read::<pb::SolveBatchResponse>().await;
        assert_eq!(
            (parts.iter().map(|part| part.verdicts.len()).sum::<usize>(), status.code()),
            (rows, code)
        );
    }
    server.until_idle().await;
}

#[tokio::test]
async fn json_in_grpc_is_refused_by_name() {
    let server = HOST.start("");
    let headers = [("content-type", "application/grpc+json")];
    let call = RawConnection::new(&server)
        .await
        .call_with("stonegame.v1.SolverService/SolveOne", &headers)
        .await;
    let status = call.read::<()>().await.1;
    assert_eq!(status.code(), Code::Unimplemented);
    assert_mentions(status.message(), &["application/grpc+json"]);
}
