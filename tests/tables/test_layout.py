"""The same table, saved in many ways, is read the same; whatever is left out is noted."""

import pandas as pd
import pytest

from coat_core import InputError, read_table

HEADER = "size,weight,colour,label"
ROWS = ["1.5,10,red,a", "2.25,30,blue,b", "0.5,25,red,a", "4.75,12,green,b", "3.5,18,blue,a", "2.5,40,red,b"]


def lines(*parts):
    return "\n".join(parts) + "\n"


def read(text, **options):
    return read_table(text.encode(), **options)


CLEAN = lines(HEADER, *ROWS)
SEMICOLONS = CLEAN.replace(",", ";")
SAME = {
    "tabs": (CLEAN.replace(",", "\t"), ""),
    "bars": (CLEAN.replace(",", "|"), ""),
    "double colons": (CLEAN.replace(",", "::"), ""),
    "spaces": (CLEAN.replace(",", " "), ""),
    "aligned": (lines(*("".join(f"{cell:>9}" for cell in row.split(",")) for row in [HEADER, *ROWS])), ""),
    "padded quotes": (lines(*(" , ".join(f'"{cell}"' for cell in row.split(",")) for row in [HEADER, *ROWS])), ""),
    "single quotes": (lines(*(",".join(f"'{cell}'" for cell in row.split(",")) for row in [HEADER, *ROWS])), ""),
    "old Mac line ends": (CLEAN.replace("\n", "\r"), ""),
    "doubled carriage returns": (CLEAN.replace("\n", "\r\r\n"), ""),
    "sep line": ("sep=;\n" + SEMICOLONS, ""),
    "decimal commas": (SEMICOLONS.replace(".", ","), "Decimal commas"),
    "decimal commas and tabs": (CLEAN.replace(",", "\t").replace(".", ","), "Decimal commas"),
    "decimal commas and spaces": (CLEAN.replace(",", " ").replace(".", ","), "Decimal commas"),
    "title": ("My survey\n\n" + CLEAN, "line 1 above"),
    "padded title": ("My survey,,,\n,,,\n" + CLEAN, "line 1 above"),
    "title with commas": ("Survey of size, weight, colour\n" + CLEAN, "line 1 above"),
    "title with many commas": ("Survey of a, b, c, d, e and f\n" + CLEAN, "line 1 above"),
    "year as a title": ("2024\n" + CLEAN, "line 1 above"),
    "export details": ("Exported:,2024-01-05,,\nRows:,6,,\nBy:,me,,\n" + CLEAN, "lines 1, 2, 3 above"),
    "long preamble": ("".join(f"setting {n}: on\n" for n in range(40)) + CLEAN, "35 more above"),
    "comments": ("# one, two, three, four\n# five\n" + CLEAN, "lines 1, 2 above"),
    "commented header": ("# made by numpy\n# " + CLEAN, "line 1 above"),
    "commented header and spaces": ("# " + CLEAN.replace(",", " "), ""),
    "inner comment": (lines(HEADER, *ROWS[:3], "# day two", *ROWS[3:]), "line 5"),
    "group names": ("Body,,Looks,\n" + CLEAN, "line 1 above"),
    "units": (lines(HEADER, "cm,kg,,", *ROWS), "line 2, with what seem to be units"),
    "units in every column": (lines(HEADER, "[cm],[kg],[-],[-]", *ROWS), "line 2, with what seem to be units"),
    "units with dashes": (lines(HEADER, "cm,-,-,-", *ROWS), "line 2, with what seem to be units"),
    "Orange": (lines(HEADER, "c,continuous,d,a b", ",,,class", *ROWS).replace(",", "\t"), "lines 2, 3"),
    "survey tool": (lines(HEADER, "How big?,How heavy?,Which?,Is it?", "q1,q2,q3,q4", *ROWS), "lines 2, 3"),
    "doubled tabs": (CLEAN.replace(",", "\t").replace("\t30", "\t\t30"), ""),
    "statistics": (CLEAN + "mean,22.5,,\nstd,11.6,,\n", "lines 8, 9 below"),
    "repeated header": (lines(HEADER, *ROWS[:3], "Part two,,,", HEADER, *ROWS[3:]), "line 6, where the header"),
    "empty rows": (lines(HEADER, *ROWS[:3], "", "  ", ",,,", *ROWS[3:], ",,,"), "3 empty rows (lines 5, 6, 7)"),
    "empty columns": (lines(*(f",{row.replace(',', ',,', 1)},," for row in [HEADER, *ROWS])), "4 empty, unnamed"),
    "separator after rows only": (lines(HEADER, *(row + "," for row in ROWS)), ""),
    "separator after header only": (lines(HEADER + ",", *ROWS), ""),
    "saved index": (lines("," + HEADER, *(f"{n},{row}" for n, row in enumerate(ROWS))), "saved index"),
    "index saved twice": (lines(",Unnamed: 0," + HEADER, *(f"{n},{n},{row}" for n, row in enumerate(ROWS))), "index"),
    "R's row names": (lines(HEADER, *(f'"{n}",{row}' for n, row in enumerate(ROWS, 1))), "saved index"),
    "totals": (CLEAN + "Total,135,,\n", "line 8 below"),
    "totals without a word": (CLEAN + "15,135,,\n", "line 8 below"),
    "remarks": (CLEAN + "\nSource: our survey,,,\n(6 rows affected)\n", "lines 9, 10 below"),
    "code fence": ("```csv\n" + CLEAN + "```\n", "code fence"),
    "Markdown": (lines(*(f"| {row.replace(',', ' | ')} |" for row in [HEADER, "---,---:,:---,---", *ROWS])), "rule"),
    "whole lines quoted": (lines(*(f'"{row}"' for row in [HEADER, *ROWS])), "whole line"),
    "saved again with commas": (SEMICOLONS.replace("\n", ",,\n"), "commas that pad"),
    "doubled separator": (CLEAN.replace("30,", "30,,"), "mended (line 3)"),
    "heading among the rows": (lines(HEADER, *ROWS[:3], "Second visit", *ROWS[3:]), "line 5, with a title"),
    "sums under any name": (CLEAN + "15,135,Every colour,\n", "line 8 below"),
    "sums and an average": (CLEAN + "2.5,135,All of them,both\n", "line 8 below"),
    "sums on top": (lines(HEADER, "15,135,All,both", *ROWS), "line 2, which holds the sums"),
    "legend": (CLEAN + "size: in metres\nweight,in kilograms when dry\n\nOur survey, 2020-2023\n", "below the table"),
    "long legend": (CLEAN + ",,,\nKey,,,\n" + "".join(f"term{n} = meaning,,,\n" for n in range(40)), "below the table"),
    "aligned with one space": (lines(*("{:>4} {:>6} {:<6} {}".format(*row.split(",")) for row in [HEADER, *ROWS])), ""),
}


@pytest.mark.parametrize("case", SAME)
def test_reads_as_the_clean_file(case):
    text, noted = SAME[case]
    table = read(text)
    pd.testing.assert_frame_equal(table.frame, read(CLEAN).frame)
    assert noted in " ".join(table.notes)


def test_clean_file_has_its_values_and_no_notes():
    table = read(CLEAN)
    assert table.frame.iloc[1].tolist() == [2.25, 30, "blue", "b"]
    assert table.frame.dtypes.astype(str).tolist() == ["float64", "int64", "category", "category"]
    assert table.notes == []


@pytest.mark.parametrize(
    "text",
    [
        lines(*ROWS),
        lines("1,2,3", "4,5,6", "7,8,10"),
        lines("0,1,a", "4,5,b", "7,8,a", "3,3,b"),
        lines("?,10,red,a", *ROWS),
        lines(",,red,a", *ROWS),
        lines("1.5,10,pink,c", *ROWS),
        lines("1.5,oops,red,a", *ROWS),
        lines("red,big,yes", "blue,small,no", "red,small,no", "blue,big,yes"),
        lines("red,big,yes", "red,big,yes", "blue,small,no", "red,big,yes", "blue,small,no"),
        lines("x,s,n,t,p", "x,y,w,f,e", "b,s,n,t,e", "x,s,w,f,p", "b,y,n,t,p"),
        lines("ham,See you at the gate", "spam,You have won a prize", "ham,Ok", "ham,On my way", "spam,Call now"),
        lines("ant,1,0,6", "bear,0,1,4", "carp,0,0,0", "dove,1,0,2"),
        lines("1,5;2,5", "3,25;4,5", "0,5;7,75"),
    ],
)
def test_no_row_is_lost_without_a_header(text):
    table = read(text)
    assert len(table.frame) == text.count("\n") and table.frame.columns[0] == "column_1"
    assert "looks like data" in " ".join(table.notes)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (lines("country,2019,2020", "a,1.5,2", "b,3,4", "c,5,1"), ["country", "2019", "2020"]),
        (lines("0,1,2", "0.5,1.5,2", "3.1,4,4", "5.2,1,0"), ["0", "1", "2"]),
        (lines("400,405,412,kind", *["0.1,0.2,0.3,a", "0.4,0.1,0.2,b"] * 3), ["400", "405", "412", "kind"]),
        (lines("100m,400m,2019 rank", "10.5,48,3", "11,50,1"), ["100m", "400m", "2019 rank"]),
        (lines("colour,size", "red,big", "blue,small", "red,small"), ["colour", "size"]),
        (lines("a,b,c", "a,x,y", "b,y,y", "a,x,x"), ["a", "b", "c"]),
        (lines("#,name,power", "1,ant,3", "2,bee,4"), ["#", "name", "power"]),
        (lines("# of rooms,price", "1,30", "2,45"), ["# of rooms", "price"]),
        (lines("% fat,price", "1,30", "2,45"), ["% fat", "price"]),
        (lines("x,x,x_2, y ", *ROWS), ["x", "x_3", "x_2", "y"]),
        (lines("size,,,label", *ROWS), ["size", "column_2", "column_3", "label"]),
        (lines(",weight,colour,label", *ROWS), ["column_1", "weight", "colour", "label"]),
        (lines('"body\nsize",b,c,d', *ROWS), ["body size", "b", "c", "d"]),
        (lines("Left,,Right,", "x,y,x,y", "1,2,3,4", "5,6,7,8"), ["Left x", "Left y", "Right x", "Right y"]),
        (lines("age,Size,,label", ",w,h,", "1,2,3,a", "5,6,7,b", "4,2,1,a"), ["age", "Size w", "Size h", "label"]),
        (lines(",h,h", ",min,max", "stand,,", "Ash,1,2", "Elm,3,5", "Fir,2,8"), ["stand", "h min", "h max"]),
        (
            lines("Town,In,,Out,", ",2021,2022,2021,2022", "A,5,6,7,8", "B,3000,4,1,9"),
            ["Town", "In 2021", "In 2022", "Out 2021", "Out 2022"],
        ),
        (lines("Kind,h,h", "Stat,min,max", "stand,,", "Ash,1,2", "Elm,3,5", "Fir,2,8"), ["stand", "h min", "h max"]),
        (
            lines(",a,a,b,b", ",1,2,1,2", "p,5,3,2,2", "q,1,1,4,0", "r,2,7,7,1"),
            ["column_1", "a 1", "a 2", "b 1", "b 2"],
        ),
        (lines("y,a,b", "d,c,c", "class,,", "p,1,2", "q,3,5", "p,2,8"), ["y", "a", "b"]),
        (
            lines("id,Tools,,Age", ",Excel,R,Response", *["7,Excel,,young", "9,,R,old"] * 4),
            ["id", "Tools Excel", "Tools R", "Age Response"],
        ),
        (lines("height, cm;weight, kg", "1,5;2,5", "3,5;4,5"), ["height, cm", "weight, kg"]),
        (lines("start", "2024-01-31 10:30", "2024-02-01 11:45"), ["start"]),
        (lines("uses,age", "a;b;c,31", "b;c,45", "a;b;c;d,27", "a;c;d,50"), ["uses", "age"]),
        (lines("n,tags", *["7,a;b;c;d"] * 99), ["n", "tags"]),
        (lines("n;says", *['1;"one, two\nthree, four\nfive, six"'] * 30), ["n", "says"]),
        (lines("10:30:00", "11:45:10", "12:00:05"), ["column_1"]),
        (lines("plot mass", "a 11,9", "b 46,2", "a 2,5"), ["plot", "mass"]),
        (lines("the review", "it came in 3 days", "bad, very bad", "fine", "ok for 2 of us", "no"), ["the review"]),
        (lines("price", "1,5", "2,25"), ["price"]),
        (lines("city", "New York", "San Diego", "Las Vegas"), ["city"]),
        (lines("full name,home town", "Ann Lee,New York", "Bo Wu,San Diego"), ["full name", "home town"]),
        (lines("city        people", "New York    8", "Rome        3", "Las Vegas   1"), ["city", "people"]),
    ],
)
def test_names(text, names):
    assert list(read(text).frame.columns) == names


def test_a_surveys_second_row_is_no_answer_although_every_column_holds_labels():
    answers = [f"{900 + n},{['Tea', 'Milk'][n % 2]},{['Hot', 'Cold'][n % 3 > 0]}" for n in range(8)]
    table = read(lines("Respondent,Which?,How?", ",Response,Response", *answers))
    assert len(table.frame) == 8 and list(table.frame) == ["Respondent", "Which?", "How?"]


def test_a_wide_table_loses_its_clutter_as_a_narrow_one_does():
    rows = [",".join([row] * 9) for row in [HEADER, ROWS[0], ",,,", *ROWS[1:]]]
    wide = read(lines("A title", *rows, "Total" + "," * 35)).frame
    assert wide.shape == (6, 36) and wide.iloc[:, :4].equals(read(CLEAN).frame)


def test_oranges_types_are_no_data_even_if_a_label_is_spelled_like_one():
    assert len(read(lines("cap\thome", "d\td", "\tclass", *["x\td", "b\tg"] * 3)).frame) == 6


def test_one_unit_among_dashes_is_no_data():
    assert len(read(lines("name,length,age", "-,mm,-", "Ann,1.5,3", "Bo,2,4", "Cy,7,1")).frame) == 3


def test_a_unit_may_be_1():
    rows = ["1.5,0.3,7", "2,0.4,9", "7,1,8"]
    assert len(read(lines("length,share,time", "mm,1,s", *rows)).frame) == 3
    assert len(read(lines("length,share,time", "oops,1,1", *rows)).frame) == 4


def test_rows_that_only_resemble_clutter_are_kept():
    assert len(read(lines(HEADER, *ROWS, "3.5,,,")).frame) == 7
    assert len(read(lines("who,age,pet", "Ann,30,cat", "Bo,41,dog", "Max,25,")).frame) == 3
    assert len(read(lines(HEADER, *ROWS, "1,2,red,average")).frame) == 7
    assert len(read(lines(HEADER, "n/a,oops,red,a", *ROWS)).frame) == 7
    assert len(read(lines("well,lead,zinc", "W1,<0.5,<1", "W2,0.7,2.5", "W3,0.9,3.5")).frame) == 3
    assert len(read(lines("colour,size", "pink,tiny", *["red,big", "blue,small"] * 5)).frame) == 11
    assert len(read(lines("colour,n,m", "#ff0000,1,2", "#00ff00,2,5", "#0000ff,3,1")).frame) == 3


def test_quoted_cells_may_span_lines_and_later_lines_keep_their_numbers():
    table = read(lines("n,says", '1,"a, ""b""\nc"', "2,d", "3,e, f", "4,g"))
    assert table.frame["says"].tolist() == ['a, "b"\nc', "d", "e, f", "g"]
    assert "mended (line 5)" in " ".join(table.notes)


def test_an_unclosed_quote_swallows_no_rows():
    table = read(lines("n,says", '1,"oops', "2,fine", '3,"again', '4,5" disk'))
    assert table.frame["says"].tolist() == ['"oops', "fine", '"again', '5" disk']
    assert "lines 2, 4" in " ".join(table.notes)


def test_backslash_quotes():
    assert read(lines("n,says", r'1,"a \"b\", c"', "2,d")).frame["says"].tolist() == ['a "b", c', "d"]


def test_rows_may_leave_off_their_empty_last_cells():
    table = read(lines(HEADER + ",remark", *ROWS, ROWS[0] + ",late"))
    assert table.frame["remark"].isna().tolist() == [True] * 6 + [False]


def test_a_header_that_comes_again_in_another_order_is_refused():
    with pytest.raises(InputError, match="line 8, with the columns in another order"):
        read(CLEAN + lines("weight,size,colour,label", "10,1.5,red,a"))


def test_remarks_below_a_column_of_names():
    assert len(read(lines("land,x,y", "A,1,2", "B,3,4", "C,5,1", ",,", "From our survey,,", "As of May,,")).frame) == 3


def test_unquoted_decimal_commas_are_refused():
    with pytest.raises(InputError, match="has 4 names, but most rows have 5"):
        read(CLEAN.replace(".", ","))


def test_layout_guesses_can_be_overridden():
    assert len(read(CLEAN, header=False).frame) == 7
    assert list(read(lines(*ROWS), header=True).frame.columns) == ["1.5", "10", "red", "a"]
    assert list(read("a,b,c,d\n" + CLEAN, skip=1).frame.columns) == HEADER.split(",")
    assert len(read(CLEAN + "Total,135,,\n", footer=0).frame) == 7
    assert len(read(CLEAN, footer=2).frame) == 4
    assert len(read(SAME["units"][0], skip=0, header=True).frame) == 7
    assert read(SAME["saved index"][0], keep_index=True).frame.shape == (6, 5)
    assert read(CLEAN, separator="tab").frame.shape == (6, 1)
    assert read(lines("a,b", '"x",1', '"y",2'), quote="").frame["a"].tolist() == ['"x"', '"y"']


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seperator": ";"}, "Did you mean 'separator'"),
        ({"header": 0}, "True or False"),
        ({"encoding": "klingon"}, "name of an encoding"),
        ({"kinds": {"sise": "numeric"}}, "Did you mean 'size'"),
        ({"kinds": {"size": "numerical"}}, "Did you mean 'numeric'"),
        ({"kinds": {"colour": "numeric"}}, "should hold numbers"),
        ({"skip": 100}, "empty below"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


@pytest.mark.parametrize("details", ["From,01/01/2024,To,31/03/2024", "Account:,Savings,Currency:,EUR"])
def test_details_that_fill_every_column_are_no_header(details):
    table = read(lines(details, "Opening balance,120.50,,", HEADER, *ROWS))
    pd.testing.assert_frame_equal(table.frame, read(CLEAN).frame)


def test_statistics_below_a_table_are_left_out_and_a_pupil_called_max_is_not():
    pupils = ["name,age,mark", "Ann,11,3.5", "Bo,12,2.5", "Cy,11,4.5", "Di,13,1.5"]
    table = read(lines(*pupils, "Mean,11.75,3", "SD,0.96,1.29", "Min,11,1.5", "Max,13,4.5"))
    assert len(table.frame) == 4 and "below the table" in " ".join(table.notes)
    assert len(read(lines(*pupils, "Max,12,3.5", "Mean,11.8,3.1")).frame) == 5


PEOPLE = ["name,street,age,plan", *(f"Ann Lee{n},{n} Elm Row,{30 + n},{'ab'[n % 2]}" for n in range(12))]


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("Bo Wu,12 Main St, Apt 4,41,c", ["Bo Wu", "12 Main St, Apt 4", 41, "c"]),
        ("Wu, Bo,1 Oak St, Flat 2, Hull,41,a", ["Wu, Bo", "1 Oak St, Flat 2, Hull", 41, "a"]),
        ("Bo Wu,1 Oak St,b", ["Bo Wu", "1 Oak St", None, "b"]),
        ("Bo Wu,1 Oak St,41", ["Bo Wu", "1 Oak St", 41, None]),
    ],
)
def test_a_ragged_row_is_kept_if_it_fits_in_one_way(line, row):
    text = lines(*PEOPLE[:5], line, *PEOPLE[5:])
    table = read(text)
    assert [None if pd.isna(cell) else cell for cell in table.frame.iloc[4]] == row and len(table.frame) == 13
    assert "line 6" in " ".join(table.notes) and table.written.iloc[4, 1] == row[1]
    assert len(read(text, ragged="skip").frame) == 12


@pytest.mark.parametrize("line", ["1,5,10,red,a", "10,red,a", "1.5,10,red,a,checked", "1.5,10,dark\nred,a"])
def test_any_other_ragged_row_is_refused_by_its_line(line):
    text = lines(HEADER, *ROWS, line, *ROWS)
    with pytest.raises(InputError, match=r"Line 8 has . cells where the table has 4.*skip"):
        read(text)
    assert len(read(text, ragged="skip").frame) == 12 and len(read(text, ragged="keep").frame) > 12


def test_a_title_is_not_joined_into_names_that_repeat():
    for title in ("Checked on:,,,May 2023,", "Our rooms,,,,second draft"):
        table = read(lines(title, "room,wing,use,seats,seats", *(f"R{n % 3},N,lab,{n},{n * n}" for n in range(9))))
        assert list(table.frame) == ["room", "wing", "use", "seats", "seats_2"]


def test_aligned_cells_may_hold_spaces_or_be_blank():
    rows = [
        "id site     depth ok",
        " 1 Site A     1.5 y",
        "12 Site B         n",
        " 3 Site C    20.5 y",
        " 4 Site D    7.25 n",
    ]
    frame = read(lines("Depths of the sites", *rows)).frame
    assert frame["site"].tolist() == [f"Site {letter}" for letter in "ABCD"] and frame["depth"].count() == 3


def test_units_are_no_case_even_if_a_column_has_dashes_too():
    rows = [f"{n}.5,{'-' if n % 2 else 'wet'},{n + 3},{'ab'[n % 2]}" for n in range(10)]
    assert len(read(lines("mass,coat,speed,fate", "g,-,m/s,-", *rows)).frame) == 10


@pytest.mark.parametrize("second", ["Finished,Which tea?", "Did you finish?,Which tea?"])
def test_a_surveys_questions_above_labels_alone_are_no_case(second):
    answers = [f"{n % 4 > 0},{['Green', 'Black', 'Mint'][n % 3]}" for n in range(12)]
    assert len(read(lines("Finished,Q1", second, '{"id":"f"},{"id":"q"}', *answers)).frame) == 12
