"""Names the species of an iris from measurements that stay secret. The data is Anderson's."""

from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression

import scytale

iris = load_iris(as_frame=True)
flowers = iris.data.rename(columns=lambda name: name.removesuffix(" (cm)"))
fitted = LogisticRegression(max_iter=500).fit(flowers, iris.target_names[iris.target])
model = scytale.compile_model(fitted, flowers)

FLOWER = [6.3, 3.3, 6.0, 2.5]

if __name__ == "__main__":
    print(model.predict([FLOWER])[0])
