"""Loads the exports of `saccade label` as other tools do, and compares each pixel with the masks.

Usage: check_exports.py pycocotools|datumaro DIR
It prints the name of each image that it has compared, and expects no names that collide.
"""

import json
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image


def compare(mask_file, regions, names):
    """Each region is a class name and its pixels. Together they must be the mask."""
    mask = np.asarray(Image.open(mask_file))
    assert sorted(name for name, _ in regions) == sorted(names[i] for i in np.unique(mask))
    for name, pixels in regions:
        assert np.array_equal(pixels != 0, mask == names.index(name)), (mask_file, name)


def check_pycocotools(folder, names):
    from pycocotools import mask as rle
    from pycocotools.coco import COCO

    coco = COCO(folder / "saccade-exports/coco/annotations/instances_default.json")
    assert len(coco.anns) == len(coco.dataset["annotations"])
    for image_id, image in coco.imgs.items():
        regions = []
        for annotation in coco.imgToAnns[image_id]:
            pixels = coco.annToMask(annotation)
            encoded = rle.encode(pixels)
            assert pixels.shape == (image["height"], image["width"])
            assert annotation["segmentation"]["counts"] == encoded["counts"].decode()
            assert annotation["area"] == rle.area(encoded)
            assert annotation["bbox"] == list(rle.toBbox(encoded))
            regions.append((coco.cats[annotation["category_id"]]["name"], pixels))
        compare((folder / image["file_name"]).with_suffix(".png"), regions, names)
        print("pycocotools", image["file_name"])


def check_datumaro(folder, names):
    import datumaro

    with tempfile.TemporaryDirectory() as unpacked:
        zipfile.ZipFile(folder / "saccade-exports/cvat-segmentation-mask.zip").extractall(unpacked)
        coco = folder / "saccade-exports/coco"
        for kind, path in (("voc_segmentation", unpacked), ("coco", coco)):
            dataset = datumaro.Dataset.import_from(str(path), kind)
            labels = dataset.categories()[datumaro.AnnotationType.label]
            for item in dataset:
                masks = [a for a in item.annotations if a.type == datumaro.AnnotationType.mask]
                regions = [(labels[mask.label].name, mask.image) for mask in masks]
                compare(folder / f"{item.id}.png", regions, names)
                print(kind, item.id)


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    check = {"pycocotools": check_pycocotools, "datumaro": check_datumaro}[sys.argv[1]]
    out = Path(sys.argv[2])
    check(out, json.loads((out / "classes.json").read_bytes())["names"])
