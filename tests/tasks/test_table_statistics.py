import pytest
from django.db import connection

from accounts.models import Occupation
from tasks.long_writes import import_transaction


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite plans with no statistics")
def test_the_planner_knows_of_an_imports_rows_as_soon_as_it_ends():
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE accounts_occupation")
        with import_transaction():
            Occupation.objects.bulk_create(Occupation(title=n, key=n) for n in range(600))
        cursor.execute("SELECT reltuples FROM pg_class WHERE relname = 'accounts_occupation'")
        assert cursor.fetchone() == (600,)
