//! Makes up queries over tables of whole numbers. Names are few, so that aliases, columns and tables often clash.

use crate::dice::Dice;

pub const TABLES: [(&str, [&str; 6]); 2] =
    [("t", ["a", "b", "c", "d", "e", "f"]), ("u", ["a", "c", "g", "h", "i", "j"])];
const ALIASES: [&str; 8] = ["a", "b", "g", "p", "q", "r", "t", "a_1"];

pub struct Author<'d> {
    pub dice: &'d mut Dice,
    pub is_duckdb: bool,
    /// Whether to write `limit` and `distinct on`, which settle a tie by the order that rows come in. If so, no item
    /// is a window or a subquery, since those can change that order even when unread.
    pub has_ties: bool,
    pub ctes: Vec<Query>,
    pub sources: usize,
}

#[derive(Clone)]
pub struct Query {
    pub sql: String,
    pub columns: Vec<String>,
}

/// The columns in sight, each with its source's alias.
type Sight = Vec<(String, String)>;

impl Author<'_> {
    pub fn statement(&mut self) -> String {
        let mut ctes = Vec::new();
        for at in 0..self.dice.below(3) {
            let Query { sql, columns } = self.query(1, &Sight::new());
            ctes.push(format!("cte{at} as ({sql})"));
            self.ctes.push(Query { sql: format!("cte{at}"), columns });
        }
        let body = self.query(2, &Sight::new()).sql;
        if ctes.is_empty() { body } else { format!("with {} {body}", ctes.join(", ")) }
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.dice.below(count) == 0
    }

    fn query(&mut self, depth: usize, outer: &Sight) -> Query {
        if !self.one_in(6) {
            return self.select(depth, outer, None);
        }
        let (left, right) = (self.select(depth, outer, Some(3)), self.select(0, outer, Some(3)));
        let by_name = if self.is_duckdb { "union all by name" } else { "union all" };
        let operator =
            self.dice.pick(&["union all", "union all", "union all", by_name, "union", "except", "intersect all"]);
        Query { sql: format!("({}) {operator} ({})", left.sql, right.sql), columns: left.columns }
    }

    fn source(&mut self, depth: usize, outer: &Sight) -> (String, Sight) {
        let Query { sql, mut columns } = if depth > 0 && self.one_in(3) {
            let inner = self.query(depth - 1, outer);
            Query { sql: format!("({})", inner.sql), ..inner }
        } else if !self.ctes.is_empty() && !self.one_in(3) {
            self.ctes[self.dice.below(self.ctes.len())].clone()
        } else {
            let (name, columns) = TABLES[self.dice.below(2)];
            Query { sql: name.to_owned(), columns: columns.map(str::to_owned).to_vec() }
        };
        self.sources += 1;
        let alias = format!("s{}x", self.sources);
        let list = if self.one_in(12) { "(z)" } else { "" };
        if !list.is_empty() {
            columns[0] = "z".to_owned();
        }
        (format!("{sql} as {alias}{list}"), columns.into_iter().map(|name| (alias.clone(), name)).collect())
    }

    /// Also gives the names of its star.
    fn from(&mut self, depth: usize, outer: &Sight) -> (String, Sight, Vec<String>) {
        let (left, mut sight) = self.source(depth, outer);
        let mut star: Vec<_> = sight.iter().map(|(_, name)| name.clone()).collect();
        if !self.one_in(3) {
            return (left, sight, star);
        }
        let is_lateral = depth > 0 && self.one_in(4);
        let (right, added) = self.source(depth, &if is_lateral { sight.clone() } else { outer.clone() });
        let shared = added.iter().map(|(_, name)| name.clone()).find(|name| star.contains(name));
        let shared = shared.filter(|_| !is_lateral && self.one_in(2));
        let kind = self.dice.pick(&["join", "left join", "full join"]);
        let sql = match &shared {
            Some(key) => format!("{left} {kind} {right} using ({key})"),
            None if is_lateral => format!("{left}, {}{right}", if right.starts_with('(') { "lateral " } else { "" }),
            None => {
                let ((a, x), (b, y)) = (&sight[self.dice.below(sight.len())], &added[self.dice.below(added.len())]);
                format!("{left} {kind} {right} on {a}.{x} = {b}.{y}")
            }
        };
        star.extend(added.iter().map(|(_, name)| name.clone()).filter(|name| Some(name) != shared.as_ref()));
        sight.extend(added);
        (sql, sight, star)
    }

    fn column(&mut self, sight: &Sight) -> String {
        let (source, name) = &sight[self.dice.below(sight.len())];
        let is_unique = sight.iter().filter(|(_, other)| other == name).count() == 1;
        if source.is_empty() || (is_unique && !self.one_in(4)) { name.clone() } else { format!("{source}.{name}") }
    }

    fn value(&mut self, depth: usize, sight: &Sight) -> String {
        let [x, y, z] = [(); 3].map(|()| self.column(sight));
        match self.dice.below(24) {
            0..3 => format!("{x} + {y}"),
            3 => format!("coalesce({x}, {y})"),
            4 => format!("case when {x} > 1 then {y} else {z} end"),
            5 if self.is_duckdb => format!("if({x} = 1, {y}, 0)"),
            6 if self.is_duckdb => format!("({{k: {x}, l: {y}}}).k"),
            7 if self.one_in(2) => format!("length(replace(cast({} as text), '1', ''))", sight[0].0),
            8..12 if depth > 0 && !self.has_ties => {
                let (source, inner) = self.source(0, sight);
                let (own, both) = (self.column(&inner), [inner, sight.clone()].concat());
                format!("(select max({own}) from {source} where {} <= {x})", self.column(&both))
            }
            _ => x,
        }
    }

    fn item(&mut self, depth: usize, sight: &Sight) -> String {
        let [x, y] = [(); 2].map(|()| self.column(sight));
        match self.dice.below(24) {
            0 if !self.has_ties => format!("sum({x}) over (partition by {y})"),
            1 if !self.has_ties => "rank() over w".to_owned(),
            2 if self.is_duckdb => format!("unnest(range(cast({x} % 3 as int)))"),
            2 => format!("generate_series(1, cast({x} % 3 as int))"),
            3 => "cast(random() * 1000 as int)".to_owned(),
            _ => self.value(depth, sight),
        }
    }

    fn condition(&mut self, depth: usize, sight: &Sight) -> String {
        let x = self.column(sight);
        match self.dice.below(6) {
            0 if depth > 0 => format!("exists ({})", self.select(0, sight, None).sql),
            1 if depth > 0 => format!("{x} in ({})", self.select(0, sight, Some(1)).sql),
            _ => format!("{x} <= {} + 1", self.value(depth, sight)),
        }
    }

    fn select(&mut self, depth: usize, outer: &Sight, width: Option<usize>) -> Query {
        let (from, own, mut star) = self.from(depth, outer);
        let mut sight = if self.one_in(2) { [own.clone(), outer.clone()].concat() } else { own.clone() };
        let (is_grouped, has_star) = (self.one_in(5), width.is_none() && self.one_in(3));
        let (mut items, mut columns, mut aliases) = (Vec::new(), Vec::new(), Vec::new());
        if has_star && !is_grouped {
            let name = star[self.dice.below(star.len())].clone();
            items.push(match self.dice.below(5) {
                0 if self.is_duckdb && star.iter().any(|other| *other != name) => {
                    star.retain(|other| *other != name);
                    format!("* exclude ({name})")
                }
                1 if self.is_duckdb => format!("* replace ({} as {name})", self.value(0, &own)),
                2 => {
                    let last = &own[own.len() - 1].0;
                    star = own.iter().filter(|(source, _)| source == last).map(|(_, name)| name.clone()).collect();
                    format!("{last}.*")
                }
                _ => "*".to_owned(),
            });
            columns = star;
        }
        for at in 0..width.unwrap_or(1 + self.dice.below(4)) {
            let item = match (is_grouped, at) {
                (true, 0) => self.column(&own),
                (true, _) => format!("{}({})", self.dice.pick(&["sum", "min", "count"]), self.column(&own)),
                (false, _) => self.item(depth, &sight),
            };
            let alias = self.dice.pick(&ALIASES).to_owned();
            let is_taken = columns.contains(&alias) && !(self.is_duckdb && self.one_in(4));
            let alias = if is_taken { format!("v{}x{at}", self.sources) } else { alias };
            items.push(format!("{item} as {alias}"));
            if self.is_duckdb && !item.contains('(') {
                sight.push((String::new(), alias.clone()));
            }
            columns.push(alias.clone());
            aliases.push(alias);
        }
        let mut sql = format!("{} from {from}", items.join(", "));
        if self.one_in(3) {
            sql += &format!(" where {}", self.condition(depth, if is_grouped { &own } else { &sight }));
        }
        if is_grouped {
            sql += &format!(
                " group by {}",
                self.dice.pick(&["1", "rollup (1)", if self.is_duckdb { "all" } else { "(1)" }])
            );
            if self.one_in(3) {
                sql += &format!(" having max({}) > 1", self.column(&own));
            }
        } else if sql.contains("over w") {
            sql += &format!(" window w as (order by {})", self.column(&own));
        } else if self.is_duckdb && self.one_in(8) {
            sql += &format!(" qualify rank() over (order by {}) < 4", self.column(&sight));
        }
        let position = (1 + self.dice.below(columns.len())).to_string();
        let key = if self.one_in(2) { position } else { aliases.swap_remove(self.dice.below(aliases.len())) };
        let sql = match self.dice.below(12) {
            0 => format!("select distinct {sql}"),
            1 | 2 if self.has_ties => format!("select distinct on ({key}) {sql}"),
            3..6 if self.has_ties => format!("select {sql} order by {key} limit 4"),
            _ => format!("select {sql}"),
        };
        Query { sql, columns }
    }
}
