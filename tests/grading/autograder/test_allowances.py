import random

from blindgrade.agent.configuration import ModelConfiguration
from blindgrade.agent.tokens import BYTES_PER_TOKEN, PICTURE_TOKENS
from grading.autograder.allowances import MOST_PICTURES, room_for, showing_of
from grading.autograder.case import Case, Exhibit, Figure, Reading, Section
from grading.autograder.excerpts import excerpt_of

PICTURE = BYTES_PER_TOKEN * PICTURE_TOKENS


def file(characters, pictures=0, **fields):
    figures = (Figure("page", bytes),) * pictures
    return Exhibit(1, "-1.pdf", Reading((Section("x" * characters),), figures, **fields))


def taken(files):
    return [(one.characters, len(one.figures)) for one in files]


def test_short_files_stay_whole_and_every_file_gets_a_picture_before_any_gets_two():
    case = Case("Do it.", ((file(50_000, 9), file(5, 1, needs_sight=True)), ()))

    showing = showing_of(case, 90_000, sees_images=True)

    assert taken(showing.candidates[0]) == [(26_995, 2), (5, 1)]


def test_room_that_one_part_cannot_use_goes_to_another():
    def shown(references, work):
        showing = showing_of(
            Case("", ((work,), (file(10),)), (references,)), 90_000, sees_images=True
        )
        return taken([*showing.references, *showing.candidates[0]])

    assert shown(file(99_000), file(1_000)) == [(88_000, 0), (1_000, 0)]
    assert shown(file(2_000), file(99_000)) == [(2_000, 0), (44_000, 0)]
    assert shown(file(99_000), file(99_000)) == [(30_000, 0), (30_000, 0)]
    assert shown(file(2_000), file(2_000, 20)) == [(2_000, 0), (2_000, 7)]


def test_the_room_is_never_passed_and_a_sides_place_never_matters():
    draw = random.Random(1)

    def packet():
        sizes = [0, 50, 3_000, 200_000]
        count = draw.randrange(4)
        return tuple(file(draw.choice(sizes), draw.choice([0, 1, 30])) for _ in range(count))

    for _ in range(200):
        sides, references = [packet() for _ in range(draw.randint(2, 4))], packet()
        room = draw.choice([10_000, 90_000, 360_000])
        forward, backward = (
            showing_of(Case("", tuple(order), references), room, sees_images=True)
            for order in (sides, sides[::-1])
        )

        assert forward.candidates == backward.candidates[::-1]
        used = taken(one for _, one in forward.files)
        assert sum(characters + pictures * PICTURE for characters, pictures in used) <= room
        assert sum(pictures for _, pictures in used) <= MOST_PICTURES


def test_a_known_context_sets_the_room_and_the_request_is_never_cut():
    model = ModelConfiguration("openai", "m", context_tokens=32_000, max_output_tokens=2_000)

    assert room_for(Case("x" * 7_000, ((), ())), model) == 50_000
    assert room_for(Case("x" * 70_000, ((), ())), model) == 4_000


def test_a_cut_never_leaves_half_a_figure():
    rows = Section("\n".join(f"A{row}: $80,953.67" for row in range(1, 10)))
    prose = Section("It cost $80,953.67 " * 9)

    assert excerpt_of(rows, 50) == (
        "A1: $80,953.67\n[… 106 characters left out …]\nA9: $80,953.67",
        28,
    )
    assert set(excerpt_of(prose, 66).text.splitlines()[0].split()) == {"It", "cost", "$80,953.67"}
