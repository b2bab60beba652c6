//! `include_turns`.

use crate::support::*;

fn asking(variant: i32, values: &[i64], played: &[u32]) -> pb::SolveRequest {
    pb::SolveRequest {
        variant,
        values: values.into(),
        played: played.into(),
        include_line: true,
        include_moves: true,
        include_losses: true,
        include_turns: true,
        ..Default::default()
    }
}

#[tokio::test]
async fn turns_agree_with_the_solution_through_random_games() {
    let server = Server::start("");
    let mut stub = server.stub().await;
    let rng = &mut fastrand::Rng::with_seed(1);
    for variant in variant_numbers().repeat(5) {
        let values: Vec<_> = (0..rng.usize(..12)).map(|_| rng.i64(-3..6)).collect();
        let mut played = Vec::new();
        let mut offered = Vec::<(pb::Turn, Vec<u32>)>::new();
        loop {
            let request = asking(variant, &values, &played);
            let response = stub.solve_one(request.clone()).await.unwrap().into_inner();
            let solution = response.solution();
            let mut scores = [0, 0];
            let mut taken = vec![false; values.len()];
            let whole_game = || solution.played_turns.iter().chain(&solution.line_turns);
            assert!(whole_game().map(|turn| &turn.r#move).eq(played.iter().chain(&solution.line)));
            for (place, turn) in whole_game().enumerate() {
                scores[place % 2] += turn.points;
                let merged = usize::from(variant == pb::Variant::StoneGameViii as i32);
                let stones = &mut taken[turn.first_stone as usize..][..turn.stone_count as usize];
                assert!(!stones[merged..].contains(&true), "{request:?}");
                stones.fill(true);
            }
            assert_eq!(scores, [solution.first_score, solution.second_score], "{request:?}");
            for (turn, (promised, best)) in solution.played_turns.iter().zip(&offered) {
                let plain =
                    pb::Turn { better_move: None, better_words: String::new(), ..turn.clone() };
                assert_eq!(&plain, promised, "{request:?}");
                assert_eq!(turn.better_move.is_none(), best.contains(&turn.r#move), "{request:?}");
                assert!(best.contains(&turn.better_move.unwrap_or(turn.r#move)), "{request:?}");
            }
            assert!(
                solution
                    .move_turns
                    .iter()
                    .map(|turn| turn.r#move)
                    .eq(solution.moves.iter().map(|open| open.r#move))
            );
            let Some(chosen) = rng.choice(&solution.move_turns) else { break };
            let best = solution.moves.iter().filter(|open| open.loss == 0).map(|open| open.r#move);
            played.push(chosen.r#move);
            offered.push((chosen.clone(), best.collect()));
        }
    }
}

#[tokio::test]
async fn in_a_stream_only_the_games_that_ask_get_turns() {
    let server = Server::start("");
    let sum = asking(pb::Variant::GameOfSum as i32, &[4, -10, -20, 7], &[4]);
    let plain = pb::SolveRequest { include_turns: false, ..sum.clone() };
    let requests =
        vec![asking(1, &[1], &[2]), plain.clone(), sum, plain, asking(1, &[1; 5001], &[])];
    let responses = solve_all(&mut server.stub().await, requests).await.unwrap();
    assert_eq!(responses[0].error().code(), pb::ErrorCode::IllegalMove);
    assert_eq!(responses[1], responses[3]);
    assert_eq!(responses[1].solution().played_turns, []);
    let turn = pb::Turn {
        r#move: 4,
        words: "take 2 stones at the back (R2)".into(),
        first_stone: 2,
        stone_count: 2,
        points: -13,
        better_move: Some(1),
        better_words: "take 1 stone at the front (L1)".into(),
        ..Default::default()
    };
    assert_eq!(responses[2].solution().played_turns, [turn]);
    assert_mentions(&responses[4].error().message, &["at most 5000 values"]);
}

#[tokio::test]
async fn moves_may_be_text_and_a_bad_word_fails_only_its_game() {
    let server = Server::start("");
    let numbers = asking(pb::Variant::PredictTheWinner as i32, &[1, 5, 233, 7], &[3, 2]);
    let typed = |text: &str| pb::SolveRequest {
        played: Vec::new(),
        played_text: text.into(),
        ..numbers.clone()
    };
    let both = pb::SolveRequest { played_text: "R".into(), ..numbers.clone() };
    let requests = vec![both, typed("r, Take the 233 at the back"), typed("R,up"), numbers.clone()];
    let responses = solve_all(&mut server.stub().await, requests).await.unwrap();
    assert_mentions(&responses[0].error().message, &["not both"]);
    assert_eq!(responses[1], responses[3]);
    let error = responses[2].error();
    assert_eq!((error.illegal_index, &error.losses[..]), (Some(1), &[444][..]));
    let at = responses[3].solution().position.as_ref().unwrap();
    assert_eq!((at.first_score, at.second_score, at.value, at.best_move), (7, 233, 4, Some(1)));
    assert_eq!((&at.remaining[..], at.moves[0].loss), (&[0, 1][..], 8));
}
