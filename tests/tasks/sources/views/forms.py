from tests import cast


def fields_of(response):
    """What a browser would send for the form in the page's main part, untouched."""
    form = cast.page(response).select_one("main form")
    inputs = form.select("input[name]:not([type=file], [disabled], [type=checkbox])")
    return {
        **{tag["name"]: tag.get("value", "") for tag in inputs + form.select("input[checked]")},
        **{
            tag["name"]: tag.get_text().removeprefix("\n").replace("\n", "\r\n")
            for tag in form.select("textarea")
        },
        **{
            tag["name"]: (tag.select_one("[selected]") or tag.option)["value"]
            for tag in form.select("select")
        },
    }
