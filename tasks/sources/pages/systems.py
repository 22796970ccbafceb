from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.forms import Form
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from tasks.inference.connection_tests import verdict_of
from tasks.inference.pricing import prices_set_for, set_prices
from tasks.inference.providers import set_provider_limit
from tasks.models import TaskSet
from tasks.sources.generating import systems
from tasks.sources.models import Generation, Origin, System
from tasks.sources.pages.batch_lists import page_of_batches
from tasks.sources.pages.describing import facts_of, list_price_of, traits_of
from tasks.sources.pages.forms import LimitForm, PricesForm, ReleaseForm
from tasks.sources.pages.live import render_live
from tasks.sources.pages.obstacles import obstacles_to
from tasks.sources.pages.system_form import SystemForm, plain


@administrators_only
@require_safe
def listing(request: SignedInRequest) -> HttpResponse:
    work = Origin.current().filter(version__task__task_set__in=TaskSet.listed())
    counts = dict(work.values_list("system").annotate(Count("pk")))
    rows = [
        {"system": system, "traits": traits_of(system), "deliverables": counts.get(system.pk, 0)}
        for system in System.objects.select_related("configuration")
    ]
    context = {
        "rows": rows,
        "has_a_model": System.objects.filter(kind=System.Kind.MODEL).exists(),
        "batches": page_of_batches(request, Generation.objects.all()),
    }
    return render(request, "generating/systems.html", context)


@administrators_only
def add(request: SignedInRequest, system_id: int | None = None) -> HttpResponse:
    original = None if system_id is None else _model_system(system_id)
    form = SystemForm(
        request.POST if request.method == "POST" else None,
        like=systems.recipe_of(original) if original else None,
    )
    if form.is_valid():
        with refusals.shown_in(form):
            name, recipe = form.cleaned_data["name"], form.recipe()
            system, _ = systems.add_system(name=name, recipe=recipe, actor=request.user)
            messages.success(request, f"“{system}” is added. Next, test the connection.")
            return redirect("system", system.pk)
    return render(request, "generating/system_form.html", {"form": form, "original": original})


@administrators_only
def system_page(request: SignedInRequest, system_id: int) -> HttpResponse:
    system = get_object_or_404(System, pk=system_id)
    forms = _forms_for(request, system)
    for form in forms.values():
        if form.is_valid():
            with refusals.shown_in(form):
                messages.success(request, _change(request, system, form))
                return redirect("system", system.pk)
    sets = TaskSet.listed().filter(pk__in=system.origins.values("version__task__task_set"))
    context = {"system": system, "forms": forms, "task_sets": sets.order_by("name")}
    if not system.configuration:
        return render(request, "generating/system.html", context)
    context |= {
        "facts": facts_of(system),
        "has_own_prices": bool(forms["prices"].initial),
        "list_price": list_price_of(system.configuration.unpriced),
        "batches": page_of_batches(request, system.generations.all()),
    }
    return _with_connection(request, system, context)


@administrators_only
def connection_test(request: SignedInRequest, system_id: int) -> HttpResponse:
    system = _model_system(system_id)
    if request.method == "POST":
        systems.ask_for_test_unless_under_way(system)
    elif request.htmx:
        return _with_connection(request, system, {"system": system})
    return redirect("system", system.pk)


def _with_connection(
    request: SignedInRequest, system: System, context: dict[str, Any]
) -> HttpResponse:
    test = systems.latest_connection_test(system)
    verdict = verdict_of(test.pk) if test else None
    context |= {"test": test, "verdict": verdict, "obstacles": obstacles_to(system)}
    return render_live(
        request,
        "generating/system.html",
        context,
        parts=["connection"],
        is_changing=bool(test and not verdict),
        poll_at=reverse("test-system", args=[system.pk]),
    )


def _model_system(system_id: int) -> System:
    return get_object_or_404(System, pk=system_id, kind=System.Kind.MODEL)


def _forms_for(request: SignedInRequest, system: System) -> dict[str, Form]:
    """Only the one whose button was pressed is bound."""
    kinds: dict[str, tuple[type[Form], dict[str, Any]]] = {
        "release": (ReleaseForm, {"released_on": system.released_on})
    }
    if configuration := system.configuration:
        prices = prices_set_for(configuration)
        amounts = asdict(prices) if prices else {}
        kinds["prices"] = PricesForm, {name: plain(price) for name, price in amounts.items()}
        kinds["limit"] = LimitForm, {"limit": configuration.throttle.limit}
    return {
        name: kind(request.POST if request.POST.get("change") == name else None, initial=initial)
        for name, (kind, initial) in kinds.items()
    }


def _change(request: SignedInRequest, system: System, form: Form) -> str:
    chosen, actor = form.cleaned_data, request.user
    if isinstance(form, ReleaseForm):
        systems.set_release_date(system=system, released_on=chosen["released_on"], actor=actor)
        return f"The release date is {'set' if system.released_on else 'removed'}."
    configuration = systems.configuration_of(system)
    if isinstance(form, PricesForm):
        set_prices(
            configuration=configuration,
            prices=form.prices(),
            keep_earlier_costs=chosen["keep_earlier_costs"],
            actor=actor,
        )
        return f"The prices of {configuration.model} at {configuration.host} are set."
    set_provider_limit(host=configuration.host, limit=chosen["limit"], actor=actor)
    return f"The limit for {configuration.host} is set. Runs under way go on."
