import pytest

from grading.studies.votes import import_judgments

HEADER = "task_id,model_a,model_b,winner,grader"


@pytest.fixture
def write(tmp_path):
    def write(*rows, header=HEADER, name="votes.csv"):
        (path := tmp_path / name).write_text("\n".join([header, *rows, ""]), encoding="utf-8")
        return path

    return write


@pytest.fixture
def bring(db, write):
    def bring(*rows, header=HEADER, study_name="arena", baseline_name="old", **options):
        path = write(*rows, header=header)
        return import_judgments(
            path=path, study_name=study_name, baseline_name=baseline_name, **options
        )

    return bring
