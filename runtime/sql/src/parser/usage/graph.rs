//! What depends on what. It also counts the work, since a few lines of stars can double a query's width many times.

use std::collections::HashSet;

use super::{Placed, unplaced};

/// Enough for 500 CTEs of 1,000 columns each.
const MOST_STEPS: usize = 3_000_000;

/// A column, an expression, or a table's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(usize);

pub type Reached = HashSet<Node>;

#[derive(Default)]
pub struct Graph {
    dependencies: Vec<Vec<Node>>,
    steps: usize,
}

impl Graph {
    pub fn node(&mut self) -> Node {
        self.dependencies.push(Vec::new());
        Node(self.dependencies.len() - 1)
    }

    pub fn node_over(&mut self, dependencies: impl IntoIterator<Item = Node>) -> Placed<Node> {
        let node = self.node();
        dependencies.into_iter().try_for_each(|dependency| self.link(node, dependency))?;
        Ok(node)
    }

    pub fn link(&mut self, dependent: Node, dependency: Node) -> Placed<()> {
        self.dependencies[dependent.0].push(dependency);
        self.spend(1)
    }

    pub fn spend(&mut self, steps: usize) -> Placed<()> {
        self.steps += steps;
        if self.steps > MOST_STEPS { unplaced("a query of this size") } else { Ok(()) }
    }

    pub fn reached_from(&self, root: Node) -> Reached {
        self.reached_until(vec![root], |_| false)
    }

    /// A node at which it stops is reached, and what that depends on is not.
    pub fn reached_until(&self, mut waiting: Vec<Node>, stops: impl Fn(Node) -> bool) -> Reached {
        let mut reached = Reached::from_iter(waiting.iter().copied());
        while let Some(node) = waiting.pop() {
            waiting.extend(self.dependencies[node.0].iter().filter(|next| reached.insert(**next) && !stops(**next)));
        }
        reached
    }
}
