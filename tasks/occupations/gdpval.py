"""GDPval's 9 sectors and 44 occupations.

The choice of them is from the GDPval paper. Titles, codes, employment and wages are the U.S. Bureau
of Labor Statistics' national estimates (OEWS), which are in the public domain.

Never change a figure here: studies that were locked before wages were kept with them read these.
"""

from typing import NamedTuple

RELEASE = "May 2024"


class BuiltIn(NamedTuple):
    soc_code: str
    title: str
    employment: int
    mean_annual: float
    median_hourly: float


SECTORS: dict[str, tuple[BuiltIn, ...]] = {
    "Finance and Insurance": (
        BuiltIn("11-3031", "Financial Managers", 818_620, 180_470, 77.74),
        BuiltIn("13-2051", "Financial and Investment Analysts", 340_580, 116_490, 48.73),
        BuiltIn("13-2052", "Personal Financial Advisors", 270_480, 160_210, 49.11),
        BuiltIn(
            "41-3031",
            "Securities, Commodities, and Financial Services Sales Agents",
            472_300,
            110_400,
            37.57,
        ),
        BuiltIn("43-4051", "Customer Service Representatives", 2_725_930, 45_380, 20.59),
    ),
    "Government": (
        BuiltIn("11-3012", "Administrative Services Managers", 254_140, 126_030, 52.11),
        BuiltIn("13-1041", "Compliance Officers", 397_770, 84_980, 37.70),
        BuiltIn("21-1021", "Child, Family, and School Social Workers", 382_960, 62_920, 28.16),
        BuiltIn(
            "33-1012", "First-Line Supervisors of Police and Detectives", 153_130, 110_990, 50.95
        ),
        BuiltIn("39-9032", "Recreation Workers", 309_640, 37_170, 17.01),
    ),
    "Health Care and Social Assistance": (
        BuiltIn("11-9111", "Medical and Health Services Managers", 565_840, 137_730, 56.71),
        BuiltIn("29-1141", "Registered Nurses", 3_282_010, 98_430, 45.00),
        BuiltIn("29-1171", "Nurse Practitioners", 307_390, 132_000, 62.12),
        BuiltIn(
            "43-1011",
            "First-Line Supervisors of Office and Administrative Support Workers",
            1_495_580,
            71_560,
            31.80,
        ),
        BuiltIn(
            "43-6013", "Medical Secretaries and Administrative Assistants", 830_760, 45_580, 21.46
        ),
    ),
    "Information": (
        BuiltIn("27-2012", "Producers and Directors", 145_270, 114_280, 40.13),
        BuiltIn("27-3023", "News Analysts, Reporters, and Journalists", 41_550, 106_030, 28.98),
        BuiltIn("27-3041", "Editors", 95_480, 85_700, 36.18),
        BuiltIn("27-4011", "Audio and Video Technicians", 70_080, 61_370, 26.36),
        BuiltIn("27-4032", "Film and Video Editors", 28_860, 83_530, 34.12),
    ),
    "Manufacturing": (
        BuiltIn("13-1020", "Buyers and Purchasing Agents", 486_900, 81_720, 36.37),
        BuiltIn("17-2112", "Industrial Engineers", 350_230, 107_900, 48.63),
        BuiltIn("17-2141", "Mechanical Engineers", 286_760, 110_080, 49.19),
        BuiltIn("43-5071", "Shipping, Receiving, and Inventory Clerks", 857_630, 44_890, 20.77),
        BuiltIn(
            "51-1011",
            "First-Line Supervisors of Production and Operating Workers",
            685_140,
            74_540,
            34.23,
        ),
    ),
    "Professional, Scientific, and Technical Services": (
        BuiltIn("11-3021", "Computer and Information Systems Managers", 645_970, 187_990, 82.31),
        BuiltIn("13-1082", "Project Management Specialists", 1_006_160, 108_100, 48.44),
        BuiltIn("13-2011", "Accountants and Auditors", 1_448_290, 93_520, 39.27),
        BuiltIn("15-1252", "Software Developers", 1_654_440, 144_570, 63.98),
        BuiltIn("23-1011", "Lawyers", 747_750, 182_760, 72.67),
    ),
    "Real Estate and Rental and Leasing": (
        BuiltIn(
            "11-9141",
            "Property, Real Estate, and Community Association Managers",
            296_640,
            82_720,
            32.07,
        ),
        BuiltIn("39-6012", "Concierges", 44_200, 40_770, 17.94),
        BuiltIn("41-2021", "Counter and Rental Clerks", 398_620, 43_700, 18.53),
        BuiltIn("41-9021", "Real Estate Brokers", 49_590, 91_660, 34.75),
        BuiltIn("41-9022", "Real Estate Sales Agents", 190_600, 70_970, 27.08),
    ),
    "Retail Trade": (
        BuiltIn("11-1021", "General and Operations Managers", 3_584_420, 133_120, 49.50),
        BuiltIn("29-1051", "Pharmacists", 328_870, 137_210, 66.10),
        BuiltIn("33-9021", "Private Detectives and Investigators", 38_700, 61_680, 25.18),
        BuiltIn(
            "41-1011", "First-Line Supervisors of Retail Sales Workers", 1_113_160, 52_350, 22.75
        ),
    ),
    "Wholesale Trade": (
        BuiltIn("11-2022", "Sales Managers", 603_710, 160_930, 66.38),
        BuiltIn(
            "41-1012", "First-Line Supervisors of Non-Retail Sales Workers", 219_010, 97_870, 40.45
        ),
        BuiltIn(
            "41-4011",
            "Sales Representatives, Wholesale and Manufacturing, Technical and Scientific Products",
            293_930,
            114_520,
            48.11,
        ),
        BuiltIn(
            "41-4012",
            "Sales Representatives, Wholesale and Manufacturing, "
            "Except Technical and Scientific Products",
            1_266_860,
            81_470,
            32.11,
        ),
        BuiltIn("43-4151", "Order Clerks", 83_420, 46_270, 21.47),
    ),
}
OCCUPATIONS = {one.soc_code: one for members in SECTORS.values() for one in members}
SECTOR_OF = {one.soc_code: sector for sector, members in SECTORS.items() for one in members}
TITLES = sorted(one.title for one in OCCUPATIONS.values())
