//! The nodes of one file that use each name.

use crate::facts::{Facts, Kind, StringId};

pub struct Uses {
    /// By a name's id, where its nodes start.
    starts: Box<[u32]>,
    nodes: Box<[u32]>,
}

impl Uses {
    pub fn of(facts: &Facts) -> Self {
        let named = (0..).zip(&facts.nodes).filter(|(_, node)| matches!(node.kind, Kind::Name | Kind::Member));
        let mut uses: Vec<(StringId, u32)> = named.map(|(index, node)| (node.name, index)).collect();
        uses.sort_unstable();
        let ids = 0..uses.last().map_or(0, |(id, _)| id + 2);
        Self {
            starts: ids.map(|id| uses.partition_point(|(name, _)| *name < id) as u32).collect(),
            nodes: uses.into_iter().map(|(_, index)| index).collect(),
        }
    }

    /// In source order.
    pub fn of_name(&self, id: StringId) -> &[u32] {
        match self.starts.get(id as usize..) {
            Some([start, end, ..]) => &self.nodes[*start as usize..*end as usize],
            _ => &[],
        }
    }
}
