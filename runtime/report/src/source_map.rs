//! Where each piece of a rendered text comes from in its template.

/// Offsets are in bytes.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    /// In the order of the text.
    pub pieces: Vec<Piece>,
    pub length: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub start: usize,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The template has the same text at this offset.
    Written(usize),
    /// The tag at this offset printed it.
    Printed(usize),
}

impl SourceMap {
    /// Of a text that is its own template.
    pub fn identity(length: usize) -> Self {
        Self { pieces: vec![Piece { start: 0, origin: Origin::Written(0) }], length }
    }

    pub fn origin(&self, offset: usize) -> Option<Origin> {
        let piece = self.pieces[..self.pieces.partition_point(|piece| piece.start <= offset)].last()?;
        (offset <= self.length).then(|| match piece.origin {
            Origin::Written(start) => Origin::Written(start + offset - piece.start),
            printed @ Origin::Printed(_) => printed,
        })
    }
}
