import pytest
from scipy.stats import poisson

from blindgrade.errors import Refusal
from tasks.adoption.figures import Adoption
from tasks.adoption.mapping import Catalogue
from tasks.adoption.wording import depth_warning, warnings_of
from tasks.occupations.models import OnetOccupation, OnetTask, Wage
from tests.adoption import add_catalogue, mapped_log

# In a million chats a task needs 15. Nurses weigh 50, accountants 40, and buyers 10.
USES = {1: (90, 30), 2: (15, 10), 3: (14, 5), 4: (15, 5), 5: (99, 40), 9: (14, 4), 10: (14, 6)}


@pytest.fixture
def adoption(db):
    add_catalogue()
    return Adoption(mapped_log(USES, chats=1_000_000, unmapped=25))


def test_a_chat_weighs_one_split_equally_over_its_occupations():
    catalogue = Catalogue([1, 2, 3, 4, 5], ["a", "a", "a", "b", "c"], [""] * 5, {}, {})

    assert catalogue.shares([0, 3, 1]) == {0: 1 / 4, 1: 1 / 4, 3: 1 / 2}
    assert catalogue.shares([0, 3, 4]) == pytest.approx({0: 1 / 3, 3: 1 / 3, 4: 1 / 3})
    assert catalogue.shares([0, 1, 2]) == pytest.approx({0: 1 / 3, 1: 1 / 3, 2: 1 / 3})


def test_an_occupation_gathers_its_specialties_and_joint_codes(adoption):
    found = [(o.code, o.share, o.representation, o.depth) for o in adoption.occupations.values()]

    assert found == [
        ("29-1141", 0.5, 0.5 / 0.125, 3 / 4),
        ("13-2011", 0.4, 0.4 / 0.1, 1 / 4),
        ("13-1020", 0.1, 0.1 / 0.02, 0),
        ("15-1252", 0, None, 0),  # its employment is withheld
    ]


def test_a_major_group_counts_the_occupations_that_reach_each_depth(adoption):
    groups = [*adoption.major_groups, adoption.overall]

    assert [(one.title, one.representation, one.reaching) for one in groups] == [
        ("Business", 2.5, [0.5, 0, 0]),
        ("Health", 2, [1, 1, 1]),
        ("Computing", 0, [0, 0, 0]),
        ("All Occupations", 1, [0.5, 0.25, 0.25]),
    ]


def test_each_figure_has_what_chance_would_give_and_the_logs_limits_are_said(adoption):
    by_chance = poisson.sf(14, 261 / 13)  # 261 chats on 13 tasks, and a bar of 15

    assert adoption.occupations["29-1141"].representation_by_chance == 4 / 13 / 0.125
    assert adoption.overall.representation_by_chance == 1
    assert adoption.depth_by_chance == pytest.approx(by_chance)
    chance, coding, unmapped = warnings_of(adoption)
    assert f"a depth of {by_chance:.0%}" in chance
    assert "computing is understated" in coding
    assert "25 work chats that no task fitted" in unmapped
    few = mapped_log({1: (20, 20)}, name="Few", chats=1_000_000, work_filter="none")
    assert warnings_of(Adoption(few)) == []


def test_the_interval_is_wilsons_on_the_share(adoption):
    nurses, everyone = adoption.occupations["29-1141"], adoption.overall
    bounds = nurses.representation_low, nurses.representation_high

    assert bounds == pytest.approx((0.4038 / 0.125, 0.5962 / 0.125), abs=0.001)  # of 50 in 100
    assert (everyone.representation_low, everyone.representation_high) == (1, 1)


@pytest.mark.parametrize(
    ("chats", "undecided", "threshold", "warning"),
    [
        (66_666, 0, 1, "The log is too small"),
        (66_667, 0, 2, "Depth is rough"),
        (66_667, 1, 1, "The log is too small"),
        (1_000_001, 0, 16, ""),
    ],
)
def test_the_bar_follows_the_size_of_the_log(db, chats, undecided, threshold, warning):
    adoption = Adoption(mapped_log(chats=chats, undecided=undecided))

    assert adoption.threshold == threshold
    assert depth_warning(adoption).partition(":")[0].removesuffix(" for depth") == warning


def test_a_later_release_of_tasks_changes_no_depth_and_no_wages_mean_no_representation(adoption):
    OnetTask.objects.filter(number__in=[1, 3]).update(is_current=False)
    OnetTask.objects.filter(number=2).update(occupation=OnetOccupation.objects.create(code="1"))
    Wage.objects.all().delete()
    later = Adoption(adoption.log)

    nurses = later.occupations["29-1141"]
    assert (nurses.title, nurses.depth, nurses.representation) == ("Registered Nurses", 0.75, None)
    assert "needs BLS’s wage workbook" in warnings_of(later)[1]


def test_an_unfinished_log_has_no_figures(db):
    with pytest.raises(Refusal, match="Only 160 of the 1,000 chats"):
        Adoption(mapped_log(chats_done=160))
