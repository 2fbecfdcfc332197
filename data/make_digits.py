"""Write digits.h5 beside this script, from the copy of the UCI digits that scikit-learn ships."""

from pathlib import Path

import h5py
import numpy as np
from sklearn.datasets import load_digits

CREDITS = {
    "title": "Optical Recognition of Handwritten Digits",
    "creators": "E. Alpaydin and C. Kaynak (1998), UCI Machine Learning Repository",
    "source": "https://archive.ics.uci.edu/ml/datasets/Optical+Recognition+of+Handwritten+Digits",
    "license": "CC BY 4.0",
    "changes": "Binarised: a pixel is 1 where its grey level (0 to 16) is 8 or more.",
}


def main() -> None:
    digits = load_digits()
    with h5py.File(Path(__file__).with_name("digits.h5"), "w") as file:
        images = (digits.images >= 8).astype(np.uint8)
        file.create_dataset("images", data=images, chunks=images.shape, compression="gzip")
        file.create_dataset("labels", data=digits.target.astype(np.uint8))
        for name, text in CREDITS.items():
            file.attrs[name] = np.bytes_(text)


if __name__ == "__main__":
    main()
