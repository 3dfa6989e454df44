//! A directed graph over the numbers `0..len`. It knows nothing of dbt.

#[derive(Clone, Debug, Default)]
pub(crate) struct Dag {
    pub parents: Vec<Vec<usize>>,
    pub children: Vec<Vec<usize>>,
}

impl Dag {
    pub fn with_nodes(count: usize) -> Self {
        Self { parents: vec![Vec::new(); count], children: vec![Vec::new(); count] }
    }

    /// A parent that is listed twice counts once.
    pub fn with_parents(mut parents: Vec<Vec<usize>>) -> Self {
        let mut children = vec![Vec::new(); parents.len()];
        for (child, parents) in parents.iter_mut().enumerate() {
            parents.retain(|parent| {
                let is_new = children[*parent].last() != Some(&child);
                children[*parent].extend(is_new.then_some(child));
                is_new
            });
        }
        Self { parents, children }
    }

    /// With only the edges that lead to these nodes.
    pub fn above(&self, nodes: &[bool]) -> Self {
        let kept = reach(&self.parents, nodes, None);
        let mut above = Self::with_nodes(self.len());
        for node in members(&kept) {
            above.parents[node].clone_from(&self.parents[node]);
            above.children[node].extend(self.children[node].iter().filter(|child| kept[**child]));
        }
        above
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn add_node(&mut self) -> usize {
        self.parents.push(Vec::new());
        self.children.push(Vec::new());
        self.len() - 1
    }

    pub fn link(&mut self, parent: usize, child: usize) {
        self.children[parent].push(child);
        self.parents[child].push(parent);
    }

    /// Parents before children. A node on a cycle, or below one, is left out.
    pub fn topological_order(&self) -> Vec<usize> {
        let mut waiting: Vec<usize> = self.parents.iter().map(Vec::len).collect();
        let mut order: Vec<usize> = (0..self.len()).filter(|node| waiting[*node] == 0).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            next += 1;
            for &child in &self.children[node] {
                waiting[child] -= 1;
                if waiting[child] == 0 {
                    order.push(child);
                }
            }
        }
        order
    }

    /// One cycle, each node a child of the next, and the last of the first.
    pub fn find_cycle(&self) -> Option<Vec<usize>> {
        let mut ordered = vec![false; self.len()];
        self.topological_order().into_iter().for_each(|node| ordered[node] = true);
        // Every node left over has a parent that is left over, so walking up must come round.
        let mut node = ordered.iter().position(|ordered| !ordered)?;
        let (mut path, mut place) = (Vec::new(), vec![None; self.len()]);
        loop {
            if let Some(start) = place[node].replace(path.len()) {
                return Some(path.split_off(start));
            }
            path.push(node);
            node = *self.parents[node].iter().find(|parent| !ordered[**parent])?;
        }
    }
}

/// The nodes within `depth` steps of `start` along `edges`, `start` included.
pub(crate) fn reach(edges: &[Vec<usize>], start: &[bool], depth: Option<usize>) -> Vec<bool> {
    let mut reached = start.to_vec();
    let mut layer: Vec<usize> = members(start).collect();
    for _ in 0..depth.unwrap_or(usize::MAX) {
        let neighbours = layer.iter().flat_map(|node| &edges[*node]).copied();
        layer = neighbours.filter(|node| !std::mem::replace(&mut reached[*node], true)).collect();
        if layer.is_empty() {
            break;
        }
    }
    reached
}

/// The nodes in a set.
pub(crate) fn members(set: &[bool]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().filter_map(|(node, present)| present.then_some(node))
}
