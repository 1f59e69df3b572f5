"""A small made-up dataset as files, and ways to look at what was read."""

import io
import zipfile

from explorer.data.importing import import_source
from explorer.data.sources import Source, read_source

RATINGS = """userId,movieId,rating,timestamp
10,1,4.5,1618531200
10,3,2,1619913600
20,1,5,1577232000
20,73,3.5,1580428800
u7,3,0.5,1580688000
007,73,4,1531526400
"""
MOVIES = """movieId,title,genres
1,Toy Story (1995),Animation|Comedy
3,"Matrix, The (1999)",Action
73,"Misérables, Les (1995)",Drama
90,Hamlet (1996),Drama
91,Hamlet (1990),(no genres listed)
"""
CREDITS = """movieId,role,person_id,name,order
1,director,1,John Lasseter,0
1,actor,2,Tom Hanks,0
90,director,3,Kenneth Branagh,0
90,actor,3,Kenneth Branagh,0
3,actor,4,"Chris Lee, Jr.",0
73,actor,5,"Chris Lee, Jr.",0
"""


def read(path=None, **options):
    """Takes files by role, and `Source`'s other fields, as keywords. Returns the dataset and its report."""
    roles = set(options) - set(Source.model_fields)
    return read_source(Source(path=path, tables={role: options.pop(role) for role in sorted(roles)}, **options))[:2]


def import_small(write, name="small", ratings=RATINGS, **options):
    tables = {"items": write("movies.csv", MOVIES), "credits": write("credits.csv", CREDITS)}
    return import_source(Source(path=write("ratings.csv", ratings), tables=tables), name, **options)


def rows(frame):
    return sorted(map(tuple, frame.astype(object).where(frame.notna(), None).to_numpy().tolist()), key=repr)


def contents(dataset):
    return {name: rows(getattr(dataset, name)) for name in ("items", "users", "entities", "facts", "ratings")}


def facts_in_words(dataset):
    names = dataset.nodes["name"]
    return {
        (names[head], relation, names[tail])
        for head, relation, tail in rows(dataset.facts[["head", "relation", "tail"]])
    }


def findings(report):
    return {(finding.action, finding.file): finding.lines for finding in report.findings}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def workbook(sheets):
    """The least that an .xlsx file needs, from each sheet's rows."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    package = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
    link = f'<Relationship Id="r{{0}}" Type="{office}/{{1}}" Target="{{2}}"/>'

    def cell(value):
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"

    listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(sheets, 1))
    links = "".join(link.format(n, "worksheet", f"worksheets/sheet{n}.xml") for n in range(1, len(sheets) + 1))
    files = {
        "_rels/.rels": package.format(link.format(1, "officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{office}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": package.format(links),
    }
    for number, sheet in enumerate(sheets.values(), 1):
        body = "".join(f'<row r="{n}">{"".join(map(cell, row))}</row>' for n, row in enumerate(sheet, 1))
        files[f"xl/worksheets/sheet{number}.xml"] = (
            f'<worksheet xmlns="{main}"><sheetData>{body}</sheetData></worksheet>'
        )
    return zipped(files)


ML_1M = {
    "ml-1m/ratings.dat": "1::1::5::978300760\n1::73::3::978302109\n2::1::4::978301968\n",
    "ml-1m/movies.dat": (
        "1::Toy Story (1995)::Animation|Children's\n73::Misérables, Les (1995)::Drama\n3::Matrix, The (1999)::Action\n"
    ).encode("latin-1"),
    "ml-1m/users.dat": "1::F::1::10::48067\n2::M::25::12::70072\n",
    "ml-1m/README": "Terms",
}
