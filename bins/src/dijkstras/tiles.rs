//! The tile table.

use std::collections::HashMap;

use crate::InputError;
use crate::reader::{MAX_RUN, is_space};
use crate::text::{excerpt, quote};

pub(super) const MAX_TILES: usize = 1_000_000;

/// A kind of terrain.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Tile {
    /// How the map writes it: one word, in which case matters.
    pub name: String,
    /// The cost of stepping off it.
    pub cost: u64,
}

/// Tiles with valid, distinct names.
#[derive(Default)]
pub(super) struct TileTable {
    pub tiles: Vec<Tile>,
    index_of: HashMap<Vec<u8>, usize>,
}

impl TileTable {
    pub fn new(tiles: Vec<Tile>) -> Result<Self, InputError> {
        if !(1..=MAX_TILES).contains(&tiles.len()) {
            let count = tiles.len();
            return Err(InputError::new(format!("expected 1 to {MAX_TILES} tiles, found {count}")));
        }
        let mut table = Self::default();
        tiles.into_iter().try_for_each(|tile| table.add(tile))?;
        Ok(table)
    }

    pub fn add(&mut self, tile: Tile) -> Result<(), InputError> {
        let name = tile.name.as_bytes();
        let fault = if name.is_empty() || name.len() > MAX_RUN || name.iter().copied().any(is_space)
        {
            format!("must be named by one word of at most {MAX_RUN} bytes")
        } else if self.index_of.insert(name.to_vec(), self.tiles.len()).is_some() {
            "is in the tile table twice".into()
        } else {
            self.tiles.push(tile);
            return Ok(());
        };
        Err(InputError::new(format!("tile {} {fault}", quote(&tile.name))))
    }

    pub fn find(&self, name: &[u8]) -> Option<usize> {
        self.index_of.get(name).copied()
    }

    /// The first few names, for a message.
    pub fn names(&self) -> String {
        const LISTED: usize = 12;
        let names = self.tiles.iter().take(LISTED).map(|tile| excerpt(&tile.name));
        let names = names.collect::<Vec<_>>().join(", ");
        match self.tiles.len().saturating_sub(LISTED) {
            0 => names,
            more => format!("{names} and {more} more"),
        }
    }
}
