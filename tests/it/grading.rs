//! Analysis in batches, and the grading of played moves, from the wire to the command.

use pb::{ErrorCode, SolveBatchRequest, SolveRequest};
use stonegame::client::Client;
use stonegame::{BatchQuery, Variant};

use crate::support::*;

#[tokio::test]
async fn a_batch_is_analysed_in_columns() {
    let server = Server::start("");
    let row = vec![1, 5, 233, 7];
    let request = SolveBatchRequest {
        played: vec![3, 2, 3, 1, 0, 1, 2, 3],
        played_lengths: vec![2, 2, 4],
        include_line: true,
        include_moves: true,
        include_losses: true,
        ..batch(pb::Variant::PredictTheWinner, &[row.clone(), row.clone(), row.clone()])
    };
    let mut stub = server.stub().await;
    let [part] =
        &collect(stub.solve_batch(request.clone()).await.unwrap().into_inner()).await.unwrap()[..]
    else {
        panic!("three short rows make one part");
    };
    assert_eq!(
        (part.scores(), &part.finished[..]),
        (vec![(12, 234), (0, 0), (234, 12)], &[false, false, true][..])
    );
    assert_eq!((&part.line_lengths[..], &part.line[..]), (&[2, 0, 0][..], &[1, 0][..]));
    assert_eq!((&part.moves_lengths[..], &part.moves[..]), (&[2, 0, 0][..], &[1, 0][..]));
    assert_eq!((&part.move_margins[..], &part.move_losses[..]), (&[-222, -230][..], &[0, 8][..]));
    assert_eq!(
        (&part.losses_lengths[..], &part.losses[..]),
        (&[2, 0, 4][..], &[444, 0, 0, 0, 0, 0][..])
    );
    let error = part.errors[0].error.as_ref().unwrap();
    assert_eq!(
        (error.code(), error.illegal_index, &error.losses[..]),
        (ErrorCode::IllegalMove, Some(1), &[444][..])
    );

    let one = |played: &[u32]| SolveRequest {
        played: played.into(),
        include_losses: true,
        ..game(pb::Variant::PredictTheWinner, &row)
    };
    let responses =
        solve_all(&mut stub, vec![one(&[3, 1]), one(&[3]), one(&[0, 1, 2, 3])]).await.unwrap();
    assert_eq!(responses[0].error(), error);
    assert_eq!([1, 2].map(|place| responses[place].solution().finished), [Some(false), Some(true)]);

    for (played_lengths, cause) in
        [(vec![8], "3 rows, but 1"), (vec![1; 3], "add up to 3, but there are 8")]
    {
        let misshapen = SolveBatchRequest { played_lengths, ..request.clone() };
        let status = solve_batch(&mut stub, misshapen).await.unwrap_err();
        assert_eq!(status.code(), tonic::Code::InvalidArgument);
        assert_mentions(status.message(), &[cause]);
    }
}

#[tokio::test]
async fn analysed_parts_fit_a_default_client_and_a_row_past_the_limit_fails_alone() {
    let server = Server::start("--memory-limit 128MiB");
    let mut rows = vec![vec![1; 500]; 2000];
    rows[700] = vec![1; 900_000];
    let request = SolveBatchRequest {
        include_line: true,
        include_moves: true,
        ..batch(pb::Variant::StoneGameViii, &rows)
    };
    let parts = server.stub().await.solve_batch(request).await.unwrap().into_inner();
    let parts = collect(parts).await.unwrap();
    assert!(parts.iter().all(|part| prost::Message::encoded_len(part) < 4 << 20));
    assert_eq!(parts.iter().map(|part| part.moves.len()).sum::<usize>(), 1999 * 499);
    let errors: Vec<_> = parts.iter().flat_map(|part| &part.errors).collect();
    assert_eq!((errors.len(), errors[0].index), (1, 700));
    assert_eq!(errors[0].error.as_ref().unwrap().code(), ErrorCode::TooLarge);
    server.until_idle().await;
}

#[tokio::test]
async fn the_client_analyses_as_the_library_does() {
    let server = Server::start("--max-message-size 30KiB");
    let rng = &mut fastrand::Rng::with_seed(1);
    let lengths: Vec<_> = (0..3000).map(|_| rng.u32(..12)).collect();
    let values = random_row(rng, lengths.iter().sum::<u32>() as usize);
    let counts: Vec<_> = lengths.iter().map(|_| rng.u32(..4)).collect();
    let played: Vec<_> = (0..counts.iter().sum()).map(|_: u32| rng.u32(1..3)).collect();
    let client = Client::builder(&server.address).connect().await.unwrap();
    for &variant in Variant::ALL {
        let plain = BatchQuery::new(variant, &values, &lengths);
        let graded = plain.played(&played, &counts);
        let everything = graded.include_line().include_moves().include_losses();
        for query in [plain, plain.include_losses(), graded, everything] {
            let remote = client.analyse_batch(query).await.unwrap();
            let local = query.solve().unwrap();
            assert_eq!(remote.len(), local.len());
            for (row, (remote, local)) in remote.iter().zip(local.iter()).enumerate() {
                assert_eq!(remote, local, "{variant} row {row}");
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_command_grades_moves() {
    let input = "values;played\n1,5,233,7;3,2\n1,5,233,7;3,1\n1,5;1,0\n";
    let wanted = "\
id,variant,verdict,first_score,second_score,margin,answer,error,losses,finished,illegal_index
2,predict-the-winner,second_wins,12,234,-222,false,,444 0,false,
3,predict-the-winner,,,,,,stdin:3: played[1] = 1 is illegal: the legal moves are 0 and 2,444,,1
4,predict-the-winner,first_wins,5,1,4,true,,0 0,true,
";
    let server = Server::start("");
    let grade = "solve --variant 486 --grade";
    for place in [String::new(), format!("--server {}", server.address)] {
        let ran = run(&format!("{grade} --output-format csv {place}"), input);
        assert_eq!((ran.code, &ran.stdout[..]), (1, wanted));
    }
    let lines = run(grade, input).stdout;
    assert_mentions(
        &lines,
        &[r#""},"losses":[444],"illegal_index":1}"#, r#""losses":[0,0],"finished":true}"#],
    );
    let typed = run(&format!("{grade} --values 5,1 --played R,L,L"), "").stdout;
    assert_mentions(&typed, &["played[2] = L is illegal", r#""losses":[8,0],"illegal_index":2"#]);
}
