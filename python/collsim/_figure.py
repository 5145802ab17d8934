import io

from matplotlib.figure import Figure


class ShownFigure(Figure):
    """IPython learns to show plain figures only after the cell that makes the first one."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()
