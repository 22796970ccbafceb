from blindgrade.sandbox import Collected


def made(box, command, **options):
    assert box.run(f"cd deliverable_files; {command}").text == ""
    return box.collect("deliverable_files", **options)


def contents(box, collected):
    found = {}
    for name, _ in collected.files:
        with box.open(name) as file:
            found[name] = file.read()
    return found


def test_regular_files_are_collected_at_any_depth_and_in_any_mode(box):
    command = "mkdir -p a/b empty; printf 12 >a/b/c; printf 3 >d; mkfifo a/pipe; chmod 0 d a/b a ."
    collected = made(box, command)
    assert collected == Collected([("a/b/c", 2), ("d", 1)], [("a/pipe", "it is a named pipe")])
    assert contents(box, collected) == {"a/b/c": b"12", "d": b"3"}
    with box.open("deliverable_files/d") as file:
        assert file.read() == b"3"


def test_odd_names_are_mended_and_never_collide(box):
    command = r"printf 1 >a_.txt; printf 2 >$'a\n.txt'; printf 3 >$'a\377.txt'; printf 4 >'..\é'"
    assert contents(box, made(box, command)) == {
        "a_.txt": b"1",
        "a_ (2).txt": b"2",
        "a_ (3).txt": b"3",
        ".._é": b"4",
    }


def test_of_too_many_files_those_nearest_the_top_are_kept(box):
    collected = made(box, "mkdir a; touch a/{100..199} report", most_files=2)
    assert collected.files == [("a/100", 0), ("report", 0)]
    assert collected.skipped[0] == ("a/101", "there are more than 2 files")
    assert collected.skipped[50:] == [("…", "49 more were left out")]


def test_sparse_files_cannot_carry_out_more_than_the_disk_limit(open_box):
    collected = made(open_box(disk_bytes=1 << 20), "truncate --size 700K a b")
    assert collected == Collected([("a", 700 << 10)], [("b", "the files are too large together")])


def test_a_deleted_folder_holds_nothing(box):
    assert made(box, "rmdir ../deliverable_files") == Collected([], [])
