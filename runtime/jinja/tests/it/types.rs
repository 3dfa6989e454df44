//! The methods and operators of Python's own types. Each expected text is what dbt-core 1.11 renders.

use crate::expression::{fails, gives};

#[test]
fn strings_have_pythons_methods() {
    gives(
        r"' a  b '.split(), 'a,b,c'.rsplit(',', 1), 'a=b=c'.partition('='), 'a\r\nb\n'.splitlines(), '-5'.zfill(4)",
        "(['a', 'b'], ['a,b', 'c'], ('a', '=', 'b=c'), ['a', 'b'], '-005')",
    );
    gives(
        "'éab'.find('b'), 'abab'.rfind('a', 0, 2), 'ab'.startswith(('x', 'a')), 'xay'.strip('xy'), 'ab'.removesuffix('b')",
        "(2, 0, True, 'a', 'a')",
    );
    gives(
        r"'ab'.center(5, '*'), 'aB'.swapcase(), '12'.isdigit(), 'a b'.isidentifier(), 'é'.encode(), 'a\tb'.expandtabs(3)",
        r"('**ab*', 'Ab', True, False, b'\xc3\xa9', 'a  b')",
    );
    fails("','.join([1])");
}

#[test]
fn numbers_are_formatted_as_in_python() {
    gives(
        "'{0:>+8.2f}|{a!r:^7}|{0:e}|{1:#x}|{1:08,d}|{0:.0%}'.format(1.5, 255, a='x'), '{{{}}}'.format(none)",
        r#"("   +1.50|  'x'  |1.500000e+00|0xff|0,000,255|150%", '{None}')"#,
    );
    gives(
        "'%05d|%-5s|%.3g|%r|%+.1f' % (42, 'a', 1234.5, 'b', 2.25), '{x[0]}'.format(x=[7])",
        r#"("00042|a    |1.23e+03|'b'|+2.2", '7')"#,
    );
    gives(
        "-7 // 2, -7 % 3, 7.5 // 2, 2 ** -1, 2 ** 70, 1e16, 0.1 + 0.2, 10 / 5",
        "(-4, 2, 3.0, 0.5, 1180591620717411303424, 1e+16, 0.30000000000000004, 2.0)",
    );
}

#[test]
fn containers_compare_and_slice_as_in_python() {
    gives(
        "[1, 2, 3, 4][::-2], 'abcd'[-3:-1], (1, 2) + (3,), [0] * 2, (1, 2) < (1, 3), [1] == (1,), {1: 'a'}[1.0]",
        "([4, 2], 'bc', (1, 2, 3), [0, 0], True, False, 'a')",
    );
    gives(
        "{'a': 1}.items(), {'a': 1}.get('b'), range(10)[2:8:3], dict([('a', 1)], b=2), [3, 1].index(1)",
        "(dict_items([('a', 1)]), None, range(2, 8, 3), {'a': 1, 'b': 2}, 1)",
    );
    gives("dict.fromkeys('aba') | list", "['a', 'b']");
    fails("{[1]: 2}");
}

#[test]
fn a_string_can_name_a_character() {
    gives(r"'a\N{EM DASH}b\N{degree sign}'", "a—b°");
}

#[test]
fn text_and_integers_become_bytes() {
    gives(r"'é🙂'.encode('utf-16').hex(), 'é'.encode('utf-16-be').hex()", "('fffee9003dd842de', '00e9')");
    gives(r"'é🙂'.encode('utf-16').decode('utf-16'), 'é'.encode('utf-16-be').decode('utf-16-be')", "('é🙂', 'é')");
    gives(r"'é\n\\\x01—'.encode('unicode_escape').decode()", r"\xe9\n\\\x01\u2014");
    gives(r"'a\\tb\\u00e9'.encode().decode('unicode_escape')", "a\tbé");
    gives(
        "(258).to_bytes(3, 'little').hex(), (-128).to_bytes(signed=true).hex(), (0).to_bytes(0)",
        "('020100', '80', b'')",
    );
    for expression in
        ["(256).to_bytes()", "(-1).to_bytes()", "(128).to_bytes(signed=true)", "'a'.encode().decode('utf-16')"]
    {
        fails(expression);
    }
}

#[test]
fn a_match_knows_where_it_looked() {
    let found = "re.compile('(b)(x)?').search('éabc', 1, 3)";
    gives(&format!("{found}.pos, {found}.endpos, {found}.regs"), "(1, 3, ((2, 3), (2, 3), (-1, -1)))");
}
