"""Keep the look of charts from Office 2007, and from XlsxWriter, which claims to be it.

Readers fill in a chart's missing settings by the version in the file's properties. Under any later
version, straight lines turn into curves and labels multiply. So the old defaults are spelled out
before that version is erased.
"""

from lxml import etree

from blindgrade.documents.scrubbing.office.package import Package
from blindgrade.documents.scrubbing.safe_xml import Element, find_all, local_name, qualified

_LABELS = (
    "dLbl idx layout tx numFmt spPr txPr dLblPos "
    "showLegendKey=0 showVal=0 showCatName=0 showSerName=0 showPercent=0 showBubbleSize=0"
)
_LINE = "idx order tx spPr marker dPt dLbls trendline errBars cat val xVal yVal smooth=0"
_BAR = "idx order tx spPr invertIfNegative=0"
_PLOTS = ("area", "area3D", "bar", "bar3D", "bubble", "line", "line3D", "radar", "scatter")
_PIES = ("pie", "pie3D", "ofPie", "doughnut")

# Each element's children in the order that the schema demands, as far as the last default.
_CHILDREN = {
    "chartSpace": "date1904 lang roundedCorners=0",
    "chart": "title autoTitleDeleted=0 pivotFmts view3D floor sideWall backWall plotArea legend "
    "plotVisOnly=0 dispBlanksAs=gap",
    "title": "tx layout overlay=0",
    "legend": "legendPos legendEntry layout overlay=0",
    "view3D": "rotX hPercent rotY depthPercent rAngAx=0",
    "trendline": "name spPr trendlineType order period forward backward intercept "
    "dispRSqr=0 dispEq=0",
    "errBars": "errDir errBarType errValType noEndCap=0",
    **dict.fromkeys(["dLbls", "dLbl"], _LABELS),
    **dict.fromkeys(
        ["catAx", "valAx", "dateAx", "serAx"],
        "axId scaling delete=0 axPos majorGridlines minorGridlines title numFmt "
        "majorTickMark=out minorTickMark=none",
    ),
    **dict.fromkeys(
        [f"{plot}Chart" for plot in (*_PLOTS, *_PIES)],
        "barDir grouping ofPieType radarStyle scatterStyle varyColors=0",
    ),
}
_SERIES_CHILDREN = {
    **dict.fromkeys(["lineChart", "scatterChart", "stockChart"], _LINE),
    **dict.fromkeys(["barChart", "bar3DChart", "bubbleChart"], _BAR),
}


def pin_chart_defaults(package: Package) -> None:
    properties = package.root.related("extended-properties")
    versions = [
        version.text or "" for part in properties for version in part.find_all("AppVersion")
    ]
    if not any(version.startswith("12.") for version in versions):
        return
    for chart in package.related("chart"):
        for element in chart.find_all(*_CHILDREN):
            is_hidden_label = local_name(element).startswith("dLbl") and any(
                local_name(child) == "delete" for child in element
            )
            if not is_hidden_label:
                _fill_in(element, _CHILDREN[local_name(element)])
        for plot in chart.find_all(*_SERIES_CHILDREN):
            for series in find_all(plot, "ser"):
                _fill_in(series, _SERIES_CHILDREN[local_name(plot)])


def _fill_in(element: Element, children: str) -> None:
    position = 0
    for child in children.split():
        name, _, default = child.partition("=")
        if present := element.findall(qualified(element, name)):
            position = element.index(present[-1]) + 1
        elif default:
            element.insert(
                position, etree.SubElement(element, qualified(element, name), val=default)
            )
            position += 1
