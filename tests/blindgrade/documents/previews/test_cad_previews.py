import numpy as np
import pytest
from PIL import Image

from blindgrade.documents.previews.cad.assembly import read_wireframe
from blindgrade.documents.previews.cad.entities import Entities
from tests.previewing import made, part_behind, shown, words
from tests.real_data import DATA

# An edge from (1, 0, 0) to (0, 1, 0), in inches, along curve #20.
PART = r"""
#1=CARTESIAN_POINT('',(0.,0.,0.)); #2=CARTESIAN_POINT('',(1.,0.,0.));
#3=CARTESIAN_POINT('',(0.,1.,0.)); #4=CARTESIAN_POINT('',(1.,1.,0.));
#5=VERTEX_POINT('',#2); #6=VERTEX_POINT('',#3); #7=AXIS2_PLACEMENT_3D('',#1,$,$);
#8=EDGE_CURVE('it''s; #99',#5,#6,#20,.T.); /* #8=NOTHING(); it's a comment */
#9=(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.));
#10=LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(2.54E1),#9);
#11=(CONVERSION_BASED_UNIT('INCH',#10)LENGTH_UNIT()NAMED_UNIT(*));
#12=(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT((#11)));
#13=ADVANCED_BREP_SHAPE_REPRESENTATION('',(#7,#8),#12);
#14=PRODUCT('1','Geh\X2\00E4\X0\use','',());
"""
CIRCLE = "#20=CIRCLE('',#7,1.);"
QUARTER_SPLINE = """#20=(BOUNDED_CURVE()B_SPLINE_CURVE(2,(#2,#4,#3),.UNSPECIFIED.,.F.,.F.)
B_SPLINE_CURVE_WITH_KNOTS((3,3),(0.,1.),.UNSPECIFIED.)
RATIONAL_B_SPLINE_CURVE((1.,0.70710678119,1.))REPRESENTATION_ITEM(''));"""
# The part, turned a quarter about Z and raised by one inch.
ASSEMBLY = """
#30=DIRECTION('',(0.,1.,0.)); #31=CARTESIAN_POINT('',(0.,0.,1.));
#32=AXIS2_PLACEMENT_3D('',#31,$,#30); #33=SHAPE_REPRESENTATION('',(#32),#12);
#34=ITEM_DEFINED_TRANSFORMATION('','',{});
#35=(REPRESENTATION_RELATIONSHIP('','',{})REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION(#34)
SHAPE_REPRESENTATION_RELATIONSHIP());
#36=PRODUCT_DEFINITION_SHAPE('','',#50); #37=SHAPE_DEFINITION_REPRESENTATION(#36,#13);
#38=NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',#51,#50,$); #39=PRODUCT_DEFINITION_SHAPE('','',#38);
#40=CONTEXT_DEPENDENT_SHAPE_REPRESENTATION(#35,#39);
"""


def step(data):
    return f"ISO-10303-21;HEADER;ENDSEC;DATA;{data}ENDSEC;END-ISO-10303-21;"


def edge_in_inches(data):
    [edge] = read_wireframe(Entities(step(data))).edges
    return edge / 25.4


@pytest.mark.parametrize(
    ("data", "quarters"),
    [(PART + CIRCLE, 1), (PART.replace(".T.", ".F.") + CIRCLE, 3), (PART + QUARTER_SPLINE, 1)],
)
def test_an_edge_follows_its_curve_the_right_way_round(data, quarters):
    edge = edge_in_inches(data)
    assert np.linalg.norm(edge, axis=1) == pytest.approx(1)
    length = np.linalg.norm(np.diff(edge, axis=0), axis=1).sum()
    assert length == pytest.approx(quarters * np.pi / 2, rel=0.001)


@pytest.mark.parametrize("order", [("#7,#32", "#13,#33"), ("#32,#7", "#33,#13")])
def test_a_part_is_drawn_where_its_assembly_puts_it(order):
    edge = edge_in_inches(PART + CIRCLE + ASSEMBLY.format(*order))
    assert edge[[0, -1]].round(6).tolist() == [[0, 1, 1], [-1, 0, 1]]


def test_the_card_has_facts_four_views_and_the_source(tmp_path):
    preview = made(tmp_path, ".step", step(PART + CIRCLE))
    page = shown(preview)
    assert (preview.kind, words(page.dl)) == (
        "card",
        "Part Gehäuse Its edges span about 1 × 1 × 0 in",
    )
    darkest = [
        Image.open(part_behind(preview, each).path).getextrema()[0][0] for each in page("img")
    ]
    assert darkest == [30] * 4
    assert shown(preview, view="source").pre.text == step(PART + CIRCLE)


@pytest.mark.parametrize(
    ("data", "note"),
    [
        ("/* A fine lamp */", "The file holds no shape"),
        (PART, "Its shape cannot be drawn here"),
        (PART + "#20=CIRCLE('',#7,0.);", "Its shape cannot be drawn here"),
        (PART + "#20=SURFACE_CURVE('',#20,(),$);", "Its shape cannot be drawn here"),
        (PART + CIRCLE + ASSEMBLY.format("#7,#32", "#13,#13"), "Its shape cannot be drawn here"),
        (PART.replace("(#7,#8)", "(#8,#77)") + CIRCLE, "Some edges could not be drawn"),
        (PART + CIRCLE + "#21=PRODUCT(((;#22='", "only the model’s edges"),
    ],
)
def test_a_faulty_model_still_gets_an_honest_card(tmp_path, data, note):
    assert note in made(tmp_path, ".step", step(data)).layout["note"]


@pytest.mark.real_data
def test_a_real_plate_has_the_size_that_a_cad_kernel_gives_it(tmp_path):
    path = next((DATA / "gdpval/with-experts").glob("reference_files/*/COVER PLATE.STEP"))
    facts = dict(made(tmp_path, ".step", path.read_bytes()).layout["facts"])
    assert facts["Its edges span"] == "about 11.5 × 0.6 × 3.5 in"
