//! The text that people keep around their rows: comments, titles and a problem page's labels.

use super::syntax::is_opener;

pub(super) fn has_digit(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_digit)
}

/// The cells of a line that are not empty, whichever of the usual delimiters it has.
fn cells(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_filled = |cell: &&[u8]| cell.iter().any(|byte| !b" \"".contains(byte));
    line.split(|byte| b",;\t".contains(byte)).filter(is_filled)
}

/// Whether `line` has only blanks and empty cells.
pub(super) fn is_blank(line: &[u8]) -> bool {
    cells(line).next().is_none()
}

/// Whether `line` is one cell of words. Several cells would be a header, or a row gone wrong.
pub(super) fn is_title(line: &[u8]) -> bool {
    let is_text = String::from_utf8_lossy(line).chars().all(|character| !character.is_numeric());
    let is_header = line.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"id "));
    is_text && !is_header && cells(line).count() == 1 && !line.iter().copied().any(is_opener)
}

/// Whether `line` reads as a sentence or an item of a list.
pub(super) fn is_sentence(line: &[u8]) -> bool {
    let text = line.strip_prefix(b"- ").unwrap_or(line);
    text.first().is_some_and(u8::is_ascii_alphabetic)
}

pub(super) fn words(text: &[u8]) -> usize {
    text.split(|byte| b" \t,;=:".contains(byte)).filter(|word| !word.is_empty()).count()
}

/// Whether `line` could be what a problem prints, such as `Bob` or `10`.
pub(super) fn is_answer(line: &[u8]) -> bool {
    words(line) == 1 && !line.iter().any(|&byte| is_opener(byte) || byte == b':')
}

/// A part of an example on a problem page.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Heading {
    Example,
    Input,
    Output,
    Explanation,
}

/// The heading that `line` starts with, and the text after its colon.
pub(super) fn heading(line: &[u8]) -> Option<(Heading, &[u8])> {
    const HEADINGS: [(Heading, &[u8]); 4] = [
        (Heading::Example, b"example"),
        (Heading::Input, b"input"),
        (Heading::Output, b"output"),
        (Heading::Explanation, b"explanation"),
    ];
    let colon = line.iter().position(|&byte| byte == b':').unwrap_or(line.len());
    let name = &line[..colon];
    let name = &name[..=name.iter().rposition(|byte| !byte.is_ascii_digit())?];
    let found = HEADINGS.iter().find(|(_, known)| name.trim_ascii().eq_ignore_ascii_case(known));
    Some((found?.0, line.get(colon + 1..).unwrap_or_default().trim_ascii_start()))
}

/// The length of the label before a row in brackets: `Input: piles = `, `int a[] = `, `row 7: `.
pub(super) fn label_length(line: &[u8]) -> Option<usize> {
    const MAX_WORDS: usize = 4;
    let opens_row = |&at: &usize| {
        is_opener(line[at]) && matches!(line[..at].trim_ascii_end(), [.., b'=' | b':'])
    };
    let length = (0..line.len().min(100)).find(opens_row)?;
    let label = &line[..length];

    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b" \t_=:[]<>".contains(byte);
    let is_label = label[0].is_ascii_alphabetic() && label.iter().all(is_name);
    (is_label && words(label) <= MAX_WORDS).then_some(length)
}
