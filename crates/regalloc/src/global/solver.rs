//! Solves a partitioned Boolean quadratic problem: one option for each node, at the least sum of
//! the costs of nodes and edges.
//!
//! A node with at most two neighbours is folded into them, which loses nothing. Any other is set
//! aside and chooses after its neighbours: first one that they cannot deny every option but the
//! first, and otherwise the one whose first option is cheapest for its degree.

use std::collections::BTreeMap;
use std::rc::Rc;

pub(super) type Cost = f32;

/// The costs of an edge. The rows are the options of the node with the lower number.
pub(super) struct Matrix {
    width: usize,
    costs: Vec<Cost>,
    /// The most options that a choice at either end forbids at the other.
    denies: usize,
}

impl Matrix {
    pub(super) fn new(width: usize, costs: Vec<Cost>) -> Rc<Self> {
        let forbids = |cost: &&Cost| cost.is_infinite();
        let rows = costs.chunks(width).map(|row| row.iter().filter(forbids).count());
        let columns =
            (0..width).map(|at| costs[at..].iter().step_by(width).filter(forbids).count());
        let denies = rows.chain(columns).max().unwrap_or(0);
        Rc::new(Self { width, costs, denies })
    }

    /// Each argument is a node and its option.
    fn cost(&self, a: (usize, usize), b: (usize, usize)) -> Cost {
        let (row, column) = if a.0 < b.0 { (a.1, b.1) } else { (b.1, a.1) };
        self.costs[row * self.width + column]
    }
}

struct Node {
    costs: Vec<Cost>,
    /// Once the node is out of the graph, the neighbours that it had then.
    edges: BTreeMap<usize, Rc<Matrix>>,
    /// The sum of what its edges deny.
    denied: usize,
    is_out: bool,
}

#[derive(Default)]
pub(super) struct Problem {
    nodes: Vec<Node>,
}

fn least(costs: impl Iterator<Item = Cost>) -> Cost {
    costs.fold(Cost::INFINITY, Cost::min)
}

impl Problem {
    pub(super) fn add_node(&mut self, costs: Vec<Cost>) {
        self.nodes.push(Node { costs, edges: BTreeMap::new(), denied: 0, is_out: false });
    }

    /// Adds to the costs between `a` and `b`, of which `a` is the lower.
    pub(super) fn add_edge(&mut self, a: usize, b: usize, mut matrix: Rc<Matrix>) {
        if let Some(old) = self.nodes[a].edges.get(&b) {
            let sums = old.costs.iter().zip(&matrix.costs).map(|(x, y)| x + y);
            matrix = Matrix::new(old.width, sums.collect());
        }
        for (node, other) in [(a, b), (b, a)] {
            let old = self.nodes[node].edges.insert(other, Rc::clone(&matrix));
            self.nodes[node].denied += matrix.denies;
            self.nodes[node].denied -= old.map_or(0, |old| old.denies);
        }
    }

    /// The option of each node.
    pub(super) fn solve(mut self) -> Vec<usize> {
        let count = self.nodes.len();
        let price =
            |node: usize| self.nodes[node].costs[0] / (1 + self.nodes[node].edges.len()) as Cost;
        let mut risky: Vec<_> = (0..count).collect();
        risky.sort_by(|&a, &b| price(b).total_cmp(&price(a)));
        let (mut foldable, mut safe, mut stack) = (Vec::new(), Vec::new(), Vec::new());
        let mut changed: Vec<_> = (0..count).collect();
        loop {
            for node in changed.drain(..) {
                let Node { costs, edges, denied, .. } = &self.nodes[node];
                if edges.len() <= 2 {
                    foldable.push(node);
                } else if *denied < costs[1..].iter().filter(|cost| cost.is_finite()).count() {
                    safe.push(node);
                }
            }
            let Some(node) = foldable.pop().or_else(|| safe.pop()).or_else(|| risky.pop()) else {
                break;
            };
            if !std::mem::replace(&mut self.nodes[node].is_out, true) {
                changed.extend(self.nodes[node].edges.keys());
                self.take_out(node);
                stack.push(node);
            }
        }
        let mut choices = vec![0; count];
        for &node in stack.iter().rev() {
            let Node { costs, edges, .. } = &self.nodes[node];
            let total = |option: usize| {
                let edges =
                    edges.iter().map(|(&n, edge)| edge.cost((node, option), (n, choices[n])));
                costs[option] + edges.sum::<Cost>()
            };
            let totals = (0..costs.len()).map(|option| (option, total(option)));
            choices[node] = totals.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0);
        }
        choices
    }

    fn take_out(&mut self, node: usize) {
        let edges: Vec<_> =
            self.nodes[node].edges.iter().map(|(&n, e)| (n, Rc::clone(e))).collect();
        for (other, edge) in &edges {
            self.nodes[*other].edges.remove(&node);
            self.nodes[*other].denied -= edge.denies;
        }
        let own = self.nodes[node].costs.clone();
        let own = || own.iter().enumerate().map(|(option, &cost)| ((node, option), cost));
        match &edges[..] {
            [(a, edge)] => {
                for (x, cost) in self.nodes[*a].costs.iter_mut().enumerate() {
                    *cost += least(own().map(|(own, cost)| cost + edge.cost(own, (*a, x))));
                }
            }
            [(a, first), (b, second)] => {
                let [height, width] = [*a, *b].map(|other| self.nodes[other].costs.len());
                let mut costs = vec![Cost::INFINITY; height * width];
                for (own, cost) in own().filter(|(_, cost)| cost.is_finite()) {
                    let across: Vec<_> = (0..width).map(|y| second.cost(own, (*b, y))).collect();
                    for (x, row) in costs.chunks_mut(width).enumerate() {
                        let cost = cost + first.cost(own, (*a, x));
                        row.iter_mut()
                            .zip(&across)
                            .for_each(|(best, y)| *best = best.min(cost + y));
                    }
                }
                self.add_edge(*a, *b, Matrix::new(width, costs));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPTIONS: usize = 3;

    /// With `is_thin`, each node hangs on both ends of an earlier edge, so folding alone solves it.
    fn compare_with_brute_force(seed: u64, is_thin: bool) -> (Cost, Cost) {
        let mut state = seed;
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as usize % bound
        };
        let count = 2 + below(5);
        let mut pairs = vec![(0, 1)];
        for node in 2..count {
            let (a, b) = pairs[below(pairs.len())];
            let others = if is_thin { vec![a, b] } else { (0..node).collect() };
            pairs.extend(others.into_iter().map(|other| (other, node)));
        }
        pairs.retain(|_| below(5) > 0);
        let mut cost = |may_forbid: bool| match below(12) {
            0..3 if may_forbid => Cost::INFINITY,
            cost => cost as Cost,
        };
        let nodes: Vec<Vec<_>> =
            (0..count).map(|_| (0..OPTIONS).map(|option| cost(option > 0)).collect()).collect();
        let mut matrix = || {
            let cells = (0..OPTIONS * OPTIONS).map(|at| cost(at >= OPTIONS && at % OPTIONS > 0));
            Matrix::new(OPTIONS, cells.collect())
        };
        let edges: Vec<_> = pairs.iter().map(|&(a, b)| (a, b, matrix())).collect();

        let mut problem = Problem::default();
        nodes.iter().for_each(|costs| problem.add_node(costs.clone()));
        edges.iter().for_each(|(a, b, matrix)| problem.add_edge(*a, *b, Rc::clone(matrix)));
        let total = |choices: &[usize]| {
            let edges = edges.iter().map(|(a, b, m)| m.costs[choices[*a] * OPTIONS + choices[*b]]);
            nodes
                .iter()
                .zip(choices)
                .map(|(costs, &choice)| costs[choice])
                .chain(edges)
                .sum::<Cost>()
        };
        let digits = |number: usize| -> Vec<_> {
            (0..count as u32).map(|place| number / OPTIONS.pow(place) % OPTIONS).collect()
        };
        let best = least((0..OPTIONS.pow(count as u32)).map(|number| total(&digits(number))));
        (total(&problem.solve()), best)
    }

    #[test]
    fn folding_finds_the_optimum() {
        for seed in 0..500 {
            let (found, best) = compare_with_brute_force(seed, true);
            assert_eq!(found, best, "seed {seed}");
        }
    }

    #[test]
    fn the_heuristic_stays_near_the_optimum() {
        let results = (0..500).map(|seed| compare_with_brute_force(seed, false));
        let (found, best) = results.fold((0.0, 0.0), |sum, each| (sum.0 + each.0, sum.1 + each.1));
        assert!(found <= 1.25 * best, "{found} against {best}");
    }
}
