"""All the edges of a model, in millimetres, with each part where its assembly puts it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from blindgrade.documents.previews.cad.curves import UNREADABLE, Points, placement, trace
from blindgrade.documents.previews.cad.entities import Entities

MOST_EDGES = 200_000
MOST_PLACED = 20_000

_MILLIMETRES = {"$": 1000.0, ".MILLI.": 1.0, ".CENTI.": 10.0, ".DECI.": 100.0, ".MICRO.": 0.001}
_PLACED = "REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION"


@dataclass
class Wireframe:
    edges: list[Points] = field(default_factory=list)
    is_whole: bool = True
    is_in_inches: bool = False
    has_unit: bool = True


def read_wireframe(entities: Entities) -> Wireframe:
    """Raises one of UNREADABLE if the parts cannot be placed. An odd edge is only left out."""
    with np.errstate(all="raise", under="ignore"):
        return _Reader(entities).read()


class _Reader:
    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._wireframe = Wireframe()
        names = (name for name in entities.type_names() if name.endswith("SHAPE_REPRESENTATION"))
        self._shapes = entities.ids(*set(names) - {"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION"})
        self._same_as: dict[int, int] = {}
        self._edges: dict[int, list[Points]] = defaultdict(list)
        self._children: dict[int, list[tuple[int, Points]]] = defaultdict(list)
        self._traced = self._placed = 0

    def read(self) -> Wireframe:
        entities = self._entities
        placed = set(entities.ids(_PLACED))
        for id in sorted(set(entities.ids("SHAPE_REPRESENTATION_RELATIONSHIP")) - placed):
            one, other = map(self._part, entities.references(id))
            if one != other:
                self._same_as[other] = one
        self._read_placements(sorted(placed))
        for shape in self._shapes:
            self._read_shape(shape)
        inner = {child for children in self._children.values() for child, _ in children}
        for root in sorted({self._part(shape) for shape in self._shapes} - inner):
            self._place(root, np.eye(4))
        return self._wireframe

    def _part(self, shape: int) -> int:
        """One part can have several representations, which share their coordinates."""
        while shape in self._same_as:
            shape = self._same_as[shape]
        return shape

    def _read_placements(self, relations: list[int]) -> None:
        entities, components = self._entities, self._components()
        for relation in relations:
            child, parent, transformation = entities.references(relation)
            source, target = entities.references(transformation)
            # Some programs list the assembly first.
            if components.get(relation) == self._part(parent):
                child, parent, source, target = parent, child, target, source
            self._adopt(parent, child, source, target)

    def _components(self) -> dict[int, int | None]:
        """For each relation between two shapes, the one that the product structure calls a part."""
        entities, shape_of, components = self._entities, {}, {}
        for id in entities.ids("SHAPE_DEFINITION_REPRESENTATION"):
            definition, shape = entities.references(id)
            shape_of[entities.references(definition)[-1]] = self._part(shape)
        for id in entities.ids("CONTEXT_DEPENDENT_SHAPE_REPRESENTATION"):
            relation, definition = entities.references(id)
            usage = entities.references(definition)[-1]
            components[relation] = shape_of.get(entities.references(usage)[-1])
        return components

    def _adopt(self, parent: int, child: int, source: int, target: int) -> None:
        inner, outer = placement(self._entities, source), placement(self._entities, target)
        inner[:3, 3] *= self._millimetres(child)
        outer[:3, 3] *= self._millimetres(parent)
        self._children[self._part(parent)].append((self._part(child), outer @ np.linalg.inv(inner)))

    def _read_shape(self, shape: int) -> None:
        ends = list(self._ends(shape))
        scale = self._millimetres(shape) if ends else 1
        for id in ends:
            if mapped := self._entities[id].get("MAPPED_ITEM"):
                origin, child = self._entities.references(mapped[1])
                self._adopt(shape, child, origin, mapped[2])
                continue
            self._traced += 1
            if self._traced > MOST_EDGES:
                self._wireframe.is_whole = False
                return
            try:
                self._edges[self._part(shape)].append(trace(self._entities, id) * scale)
            except UNREADABLE:
                self._wireframe.is_whole = False

    def _ends(self, shape: int) -> Iterator[int]:
        """The edges under a representation, and the other representations that it places."""
        waiting, seen = self._entities.references(shape)[:-1], set()
        while waiting:
            if (id := waiting.pop()) in seen:
                continue
            seen.add(id)
            names = self._entities.types_of(id)
            if not names:
                self._wireframe.is_whole = False
            elif {"EDGE_CURVE", "POLY_LOOP", "MAPPED_ITEM"} & names:
                yield id
            else:
                waiting += self._entities.references(id)

    def _millimetres(self, shape: int) -> float:
        """The size of a representation's unit of length."""
        context = self._entities[self._entities.references(shape)[-1]]
        for unit in context.get("GLOBAL_UNIT_ASSIGNED_CONTEXT", [[]])[-1]:
            if "LENGTH_UNIT" in self._entities[unit]:
                size = self._size_of(unit)
                self._wireframe.is_in_inches |= round(size, 6) == 25.4
                return size
        self._wireframe.has_unit = False
        return 1

    def _size_of(self, id: int) -> float:
        unit = self._entities[id]
        if "SI_UNIT" in unit:
            return _MILLIMETRES[unit["SI_UNIT"][0]]
        *_, amount, base = self._entities.arguments(unit["CONVERSION_BASED_UNIT"][1])
        return float(amount[0] if isinstance(amount, list) else amount) * self._size_of(base)

    def _place(self, part: int, matrix: Points) -> None:
        edges = self._wireframe.edges
        self._placed += 1
        if self._placed > MOST_PLACED or len(edges) + len(self._edges[part]) > MOST_EDGES:
            self._wireframe.is_whole = False
            return
        edges += (edge @ matrix[:3, :3].T + matrix[:3, 3] for edge in self._edges[part])
        for child, relative in self._children[part]:
            self._place(child, matrix @ relative)
