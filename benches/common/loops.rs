//! The loops: what a careful user would write for each game. About ten lines on `i64`, with at most
//! one array and no overflow check. Each returns only the margin.

/// The last `K` shares in variables, from the back.
#[inline(always)]
pub fn stone_game_iii<const K: usize>(row: &[i64]) -> i64 {
    let mut sum = 0;
    let mut shares = [0; K];
    for value in row.iter().rev() {
        sum += value;
        let least = shares.iter().rev().fold(i64::MAX, |least, &share| least.min(share));
        shares = std::array::from_fn(|back| if back == 0 { sum - least } else { shares[back - 1] });
    }
    2 * shares[0] - sum
}

#[inline(always)]
pub fn stone_game_viii(row: &[i64]) -> i64 {
    let mut prefix: i64 = row.iter().sum();
    let mut margin = prefix;
    for value in row[2..].iter().rev() {
        prefix -= value;
        margin = margin.max(prefix - margin);
    }
    margin
}

#[inline(always)]
pub fn predict_the_winner(row: &[i64]) -> i64 {
    let mut margins = row.to_vec();
    for last in 1..row.len() {
        for (start, (front, back)) in row.iter().zip(&row[last..]).enumerate() {
            margins[start] = (front - margins[start + 1]).max(back - margins[start]);
        }
    }
    margins[0]
}

#[inline(always)]
pub fn stone_game_vii(row: &[i64]) -> i64 {
    let mut margins = vec![0; row.len()];
    for start in (0..row.len()).rev() {
        let mut sum = row[start];
        let mut margin = 0;
        for (shorter, back) in margins[start + 1..].iter_mut().zip(&row[start + 1..]) {
            margin = (sum + back - row[start] - *shorter).max(sum - margin);
            (*shorter, sum) = (margin, sum + back);
        }
    }
    margins[row.len() - 1]
}

/// One table over the piles and each M that can be reached there.
#[inline(always)]
pub fn stone_game_ii(row: &[i64], initial_m: usize) -> i64 {
    let n = row.len();
    let width = row.len() / 2 + 2;
    let mut shares = vec![0; (n + 1) * width];
    let mut sum = 0;
    for i in (0..n).rev() {
        sum += row[i];
        for m in initial_m.min(width - 1)..(initial_m + i / 2 + 1).min(width) {
            let left = (1..(2 * m).min(n - i) + 1)
                .map(|x| shares[(i + x) * width + m.max(x).min(width - 1)]);
            shares[i * width + m] = sum - left.fold(i64::MAX, i64::min);
        }
    }
    2 * shares[initial_m.min(width - 1)] - sum
}

/// The same table, with one running minimum for every M at a coin.
#[inline(always)]
pub fn coin_game(row: &[i64], initial_m: usize) -> i64 {
    let n = row.len();
    let width = row.len() / 2 + 2;
    let mut shares = vec![0; (n + 1) * width];
    let mut sum = 0;
    for i in (0..n).rev() {
        let mut least = i64::MAX;
        sum += row[i];
        for m in 1..(initial_m + i / 2 + 1).min(width) {
            for x in [(2 * m - 1).min(n - i), (2 * m).min(n - i)] {
                least = least.min(shares[(i + x) * width + x.min(width - 1)]);
            }
            shares[i * width + m] = sum - least;
        }
    }
    2 * shares[initial_m.min(width - 1)] - sum
}

/// Running minima by start and by end.
#[inline(always)]
pub fn game_of_sum(row: &[i64]) -> i64 {
    let mut by_end = vec![0; row.len()];
    let mut sum = 0;
    let mut share = 0;
    for start in (0..row.len()).rev() {
        let mut by_start = 0;
        sum = 0;
        for (by_end, value) in by_end[start..].iter_mut().zip(&row[start..]) {
            sum += value;
            share = sum - by_start.min(*by_end);
            (by_start, *by_end) = (by_start.min(share), share.min(*by_end));
        }
    }
    2 * share - sum
}

/// One table over spans, with every move tried.
#[inline(always)]
pub fn game_of_sum_up_to(row: &[i64], max_take: usize) -> i64 {
    let width = row.len() + 1;
    let mut shares = vec![0i64; width * width];
    let mut sum = 0;
    for start in (0..row.len()).rev() {
        sum = 0;
        for end in start + 1..width {
            sum += row[end - 1];
            let left =
                |x: usize| shares[(start + x) * width + end].min(shares[start * width + end - x]);
            let least = (1..max_take.min(end - start) + 1).map(left).fold(i64::MAX, i64::min);
            shares[start * width + end] = sum - least;
        }
    }
    2 * shares[row.len()] - sum
}

/// One array over the arcs from each start.
#[inline(always)]
pub fn pizza(row: &[i64]) -> i64 {
    let n = row.len();
    let mut margins = vec![0; row.len() + 1];
    for last in 0..n {
        margins[n] = margins[0];
        for start in 0..n {
            let back = row[if start + last < n { start + last } else { start + last - n }];
            margins[start] = (row[start] - margins[start + 1]).max(back - margins[start]);
        }
    }
    margins[..n].iter().fold(i64::MIN, |best, &margin| best.max(margin))
}

/// As [`pizza`] if `is_circle`, and else on a row. Every second turn is the greedy player's.
#[inline(always)]
pub fn against_greedy(row: &[i64], is_circle: bool) -> i64 {
    let n = row.len();
    let mut margins = vec![0; row.len() + 1];
    for last in 0..n {
        margins[n] = margins[0];
        for start in 0..if is_circle { n } else { n - last } {
            let end = if start + last < n { start + last } else { start + last - n };
            let (front, back) = (row[start] - margins[start + 1], row[end] - margins[start]);
            let greedy = if (row[start], end) >= (row[end], start) { front } else { back };
            margins[start] = if (n - last).is_multiple_of(2) { greedy } else { front.max(back) };
        }
    }
    margins[..if is_circle { n } else { 1 }].iter().fold(i64::MIN, |best, &margin| best.max(margin))
}

/// Fuses peaks on one stack and sorts it. The walls are one stone that nobody wants, which joins
/// the last run to the first.
#[inline(always)]
pub fn termites(row: &[i64]) -> i64 {
    const WALL: i64 = -1 << 61;
    let Some(zero) = row.iter().position(|&value| value == 0) else { return 0 };
    let mut entries = Vec::with_capacity(row.len() + 1);
    let mut run_start = 0;
    for mut stone in row[zero..].iter().copied().chain([WALL]).chain(row[..zero].iter().copied()) {
        if stone == 0 {
            run_start = entries.len();
            continue;
        }
        while let [.., before, peak] = entries[run_start..]
            && peak >= stone.max(before)
        {
            stone += before - peak;
            entries.truncate(entries.len() - 2);
        }
        entries.push(stone);
    }
    entries.sort_unstable();
    entries[0] -= WALL;
    entries.iter().fold(0, |reply, entry| entry - reply)
}
