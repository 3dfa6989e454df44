//! Tells a number from a code that resembles one, and writes it in a form that every warehouse reads.

const CURRENCY_SIGNS: [char; 19] =
    ['$', '€', '£', '¥', '¢', '₩', '₪', '₫', '₭', '₮', '₱', '₦', '₡', '₤', '฿', '៛', '﷼', '؋', 'ƒ'];

/// The most digits that a warehouse's exact decimals hold.
const MAX_DIGITS: usize = 1000;

/// Past this, a number with an exponent is a measurement rather than an identifier.
const MAX_EXPANDED_DIGITS: usize = 38;

#[derive(Clone, Copy)]
pub struct Number<'a> {
    pub negative: bool,
    /// May hold thousands separators.
    whole: &'a str,
    fraction: &'a str,
    exponent: i32,
    /// Whether the cell holds nothing that a warehouse would refuse in a double.
    pub is_plain: bool,
    /// The currency or percent sign beside it.
    pub unit: Option<char>,
    pub has_plus: bool,
    /// Whether it is written as codes are, such as `02134` or `12E3`, so that a number would not say the same.
    pub is_code: bool,
}

impl<'a> Number<'a> {
    pub fn parse(cell: &'a str) -> Option<Self> {
        let number = Self::bare(cell).or_else(|| Self::decorated(cell))?;
        let fits = if number.exponent == 0 { cell.len() <= MAX_DIGITS } else { number.fits_double() };
        fits.then_some(number)
    }

    /// `$5`, `-€5`, `5 €`, `10%`. A percentage keeps its figure, as in dbt.
    fn decorated(cell: &'a str) -> Option<Self> {
        let mut units = cell.chars().filter(|sign| *sign == '%' || CURRENCY_SIGNS.contains(sign));
        let (unit, None) = (units.next(), units.next()) else { return None };
        let cell = cell.trim().trim_matches('%');
        let unsigned = cell.strip_prefix('-');
        let figure = unsigned.unwrap_or(cell).trim_matches(CURRENCY_SIGNS).trim();
        let number = Self::bare(figure).filter(|number| !(number.negative && unsigned.is_some()))?;
        Some(Self { negative: number.negative || unsigned.is_some(), is_plain: false, unit, ..number })
    }

    fn bare(cell: &'a str) -> Option<Self> {
        let unsigned = cell.strip_prefix(['-', '+']).unwrap_or(cell);
        let (whole, rest) = split_while(unsigned, |byte| byte.is_ascii_digit() || byte == b',');
        let (fraction, rest) =
            rest.strip_prefix('.').map_or(("", rest), |rest| split_while(rest, |b| b.is_ascii_digit()));
        let exponent = if rest.is_empty() { 0 } else { rest.strip_prefix(['e', 'E'])?.parse::<i16>().ok()?.into() };
        let is_plain = !whole.bytes().any(|byte| byte == b',');
        let is_number = whole.len() + fraction.len() > 0 && (is_plain || is_grouped_by_thousands(whole));
        let has_bare_exponent =
            !unsigned.contains(['.', '+', '-']) && (rest.starts_with('E') || (!rest.is_empty() && whole == "0"));
        let is_code = has_bare_exponent || (whole.len() > 1 && whole.starts_with('0'));
        let (negative, has_plus) = (cell.starts_with('-'), cell.starts_with('+'));
        is_number.then_some(Self { negative, whole, fraction, exponent, is_plain, unit: None, has_plus, is_code })
    }

    fn digits(self) -> impl DoubleEndedIterator<Item = char> + Clone {
        self.whole.bytes().filter(u8::is_ascii_digit).chain(self.fraction.bytes()).map(char::from)
    }

    /// Whether the nearest double gives these digits back.
    pub fn survives_as_double(self) -> bool {
        if self.whole.len() + self.fraction.len() <= f64::DIGITS as usize {
            return true;
        }
        let digits: String = self.digits().collect();
        let digits = digits.trim_matches('0');
        let Some(double) = self.to_double().filter(|_| self.fits_double()) else { return false };
        let gives_back =
            |printed: String| printed.chars().take_while(|c| *c != 'e').filter(char::is_ascii_digit).eq(digits.chars());
        digits.is_empty() || gives_back(format!("{double:e}")) || gives_back(format!("{double:.*e}", digits.len() - 1))
    }

    pub fn to_double(self) -> Option<f64> {
        let mut text = String::new();
        self.write_double(&mut text);
        text.parse().ok()
    }

    fn fits_double(self) -> bool {
        if self.exponent == 0 && self.whole.len() + self.fraction.len() < 300 {
            return true;
        }
        self.to_double().is_some_and(f64::is_normal) || self.digits().all(|digit| digit == '0')
    }

    pub fn write_double(self, out: &mut String) {
        out.push_str(if self.negative { "-" } else { "" });
        out.push_str(if self.whole.is_empty() { "0" } else { "" });
        out.extend(self.whole.chars().filter(char::is_ascii_digit));
        if !self.fraction.is_empty() {
            out.extend([".", self.fraction]);
        }
        if self.exponent != 0 {
            out.extend(["e", &self.exponent.to_string()]);
        }
    }

    /// Writes the number as plain digits and returns true, if it is whole.
    pub fn write_whole(self, out: &mut String) -> bool {
        let significant = self.digits().skip_while(|digit| *digit == '0');
        let count = significant.clone().count();
        if count == 0 {
            out.push('0');
            return true;
        }
        let Ok(length) = usize::try_from(count as i64 + i64::from(self.exponent) - self.fraction.len() as i64) else {
            return false;
        };
        let has_fraction = significant.clone().skip(length).any(|digit| digit != '0');
        if has_fraction || (self.exponent != 0 && length > MAX_EXPANDED_DIGITS) {
            return false;
        }
        out.push_str(if self.negative { "-" } else { "" });
        out.extend(significant.chain(std::iter::repeat('0')).take(length));
        true
    }
}

/// The usual cell, which needs no rewriting.
pub fn plain_integer(cell: &str) -> Option<i64> {
    match cell.as_bytes() {
        [b'0'] | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => cell.parse().ok(),
        _ => None,
    }
}

fn split_while(text: &str, belongs: impl Fn(u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !belongs(byte)).unwrap_or(text.len()))
}

/// `1,200` and the Indian `1,20,000`, but not `1,5`, `0,125` or the list `1,2,3`.
fn is_grouped_by_thousands(whole: &str) -> bool {
    let sizes: Vec<usize> = whole.split(',').map(str::len).collect();
    let [first, middle @ .., 3] = sizes.as_slice() else { return false };
    let grouped_by = |size: usize| (1..=size).contains(first) && middle.iter().all(|group| *group == size);
    !whole.starts_with('0') && (grouped_by(3) || grouped_by(2))
}
