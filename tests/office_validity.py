"""The faults in a package that make Microsoft Office offer to repair it."""

import posixpath
import zipfile

from lxml import etree

from tests.marked_files import RELATIONSHIPS


def faults_in(path):
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        trees = {
            name: etree.fromstring(archive.read(name))
            for name in names
            if name.endswith((".xml", ".rels", ".vml"))
        }
    faults = [f"{name} occurs twice" for name in set(names) if names.count(name) > 1]
    types = trees.pop("[Content_Types].xml")
    overrides = {entry.get("PartName", "/")[1:] for entry in types} - {""}
    defaults = {entry.get("Extension") for entry in types}
    faults += [f"{name} has a type but is missing" for name in overrides - set(names)]
    for name in set(names) - overrides - {"[Content_Types].xml"}:
        if name.rpartition(".")[2].lower() not in defaults:
            faults.append(f"{name} has no type")
    for name, tree in trees.items():
        folder, file = posixpath.split(name)
        if name.endswith(".rels"):
            faults += _missing_targets(tree, posixpath.dirname(folder), names)
        else:
            ids = {link.get("Id") for link in trees.get(f"{folder}/_rels/{file}.rels", [])}
            used = tree.xpath("//@r:*[. != '']", namespaces={"r": RELATIONSHIPS})
            faults += [f"{name} uses {missing}" for missing in set(used) - ids]
            faults += _markup_faults(tree)
    return faults


def _missing_targets(links, folder, names):
    for link in links:
        target = link.get("Target")
        inside = not link.get("TargetMode") and not target.startswith("#")
        if inside and posixpath.normpath(posixpath.join("/", folder, target))[1:] not in names:
            yield f"{target} is missing"


def _markup_faults(tree):
    for prefixes in tree.xpath("//@*[local-name() = 'Ignorable' or name() = 'Requires']"):
        for prefix in set(prefixes.split()) - set(prefixes.getparent().nsmap):
            yield f"the prefix {prefix} is not declared"
    for wrapper in tree.iter("{*}AlternateContent"):
        if not wrapper.findall("{*}Choice"):
            yield "alternate content offers no choice"
