//! A sheet of an Excel workbook, as the TSV that it stands for. Start here.
//!
//! `package` looks at the zip file before calamine does, and `tsv` writes the rows. `doubts` follows
//! the cells whose stored value may not be what the user meant.

mod cell;
mod doubts;
mod merged;
mod package;
mod tsv;

use std::cell::RefCell;
use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

pub(super) use doubts::Doubts;
use merged::MergedCells;
use tsv::Tsv;

use crate::formats::files::Pieces;
use crate::solver::quoted;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// A cell's row and column, from 0.
type Place = (u32, u32);

/// Shows `read` the sheet of this name, or the first visible one that has cells. `doubts` gets
/// each row's doubts before `read` gets the row's text.
pub(super) fn as_tsv(
    mut stream: impl Read,
    name: Option<&str>,
    doubts: &RefCell<Doubts>,
    read: impl FnOnce(&mut dyn Read),
) -> Result<(), String> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    package::check_size(&bytes)?;
    let is_uncalculated = package::is_uncalculated(&bytes).map_err(not_a_workbook)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(not_a_workbook)?;
    let sheet = match name {
        Some(name) => sheet_named(&workbook, name)?,
        None => first_sheet_with_cells(&mut workbook)?,
    };
    let merged = workbook.merge_cells_by_sheet_name(&sheet).map_err(not_a_workbook)?;
    let grouped = grouped_numbers(&mut workbook, &sheet).map_err(not_a_workbook)?;
    let cells = workbook.worksheet_cells_reader(&sheet).map_err(not_a_workbook)?;
    let mut tsv = Tsv::new(cells, is_uncalculated, grouped, MergedCells::new(merged));
    read(&mut Pieces::new(|piece| tsv.write_rows(piece, &mut doubts.borrow_mut())));
    Ok(())
}

fn not_a_workbook(error: impl std::fmt::Display) -> String {
    format!("it is not an .xlsx workbook: {error}")
}

fn sheet_named(workbook: &Workbook, name: &str) -> Result<String, String> {
    let names = workbook.sheet_names();
    let found = names.iter().find(|sheet| sheet.to_lowercase() == name.to_lowercase());
    let Some(found) = found else {
        return Err(format!("it has no sheet {}; choose one of {}", quoted(name), listed(&names)));
    };
    let is_chart =
        |sheet: &calamine::Sheet| sheet.name == *found && sheet.typ != SheetType::WorkSheet;
    if workbook.sheets_metadata().iter().any(is_chart) {
        return Err(format!("the sheet {} has no cells, as a chart has none", quoted(found)));
    }
    Ok(found.clone())
}

fn first_sheet_with_cells(workbook: &mut Workbook) -> Result<String, String> {
    for sheet in workbook.sheets_metadata().to_vec() {
        let is_shown = sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet;
        if is_shown && has_cells(workbook, &sheet.name).map_err(not_a_workbook)? {
            return Ok(sheet.name);
        }
    }
    let names = listed(&workbook.sheet_names());
    Err(format!("no visible sheet has cells; --sheet NAME reads any of {names}"))
}

fn listed(names: &[String]) -> String {
    Vec::from_iter(names.iter().map(|name| quoted(name))).join(", ")
}

fn has_cells(workbook: &mut Workbook, sheet: &str) -> Result<bool, XlsxError> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    while let Some(cell) = cells.next_cell_with_formula_metadata()? {
        if cell.value != DataRef::Empty || cell.formula.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The places of the numbers that the sheet shows in groups of digits, in order. calamine gives a
/// cell's format or its formula, but not both in one pass.
fn grouped_numbers(workbook: &mut Workbook, sheet: &str) -> Result<Vec<Place>, XlsxError> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let groups_digits = Vec::from_iter(cells.styles().iter().map(|style| {
        style.number_format.as_ref().is_some_and(|format| format.format_code.contains("#,##"))
    }));
    let mut places = Vec::new();
    if !groups_digits.contains(&true) {
        return Ok(places);
    }
    while let Some((cell, style)) = cells.next_cell_with_style_id()? {
        let has_groups = match *cell.get_value() {
            DataRef::Int(number) => number.unsigned_abs() >= 1000,
            DataRef::Float(number) => number.abs() >= 1000.0,
            _ => false,
        };
        if has_groups && groups_digits.get(style) == Some(&true) {
            places.push(cell.get_position());
        }
    }
    Ok(places)
}
