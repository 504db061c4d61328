"""The best one-to-one pairing of rows and columns (the Hungarian method)."""

import math
from collections.abc import Sequence


def best_pairs(worth: Sequence[Sequence[int]]) -> dict[int, int]:
    """A column for each of as many rows as possible, such that the total worth is greatest."""
    if not worth or not worth[0]:
        return {}
    if len(worth) > len(worth[0]):
        return {row: column for column, row in best_pairs(list(zip(*worth, strict=True))).items()}
    columns = range(len(worth[0]))
    start = len(columns)  # A spare column, which holds the row that is being placed.
    row_price: list[float] = [0] * len(worth)
    column_price: list[float] = [0] * (start + 1)
    holder: dict[int, int] = {}
    for new_row in range(len(worth)):
        holder[start] = new_row
        slack = dict.fromkeys(columns, math.inf)
        came_from: dict[int, int] = {}
        visited = []
        column = start
        while column in holder:
            visited.append(column)
            row = holder[column]
            for other in slack:
                cost = -worth[row][other] - row_price[row] - column_price[other]
                if cost < slack[other]:
                    slack[other], came_from[other] = cost, column
            # Among equals a free column ends the search, which keeps a table of ties quick.
            step, _, column = min((cost, other in holder, other) for other, cost in slack.items())
            del slack[column]
            for seen in visited:
                row_price[holder[seen]] += step
                column_price[seen] -= step
            for other in slack:
                slack[other] -= step
        while column != start:
            holder[column] = holder[came_from[column]]
            column = came_from[column]
    return {row: column for column, row in holder.items() if column != start}
