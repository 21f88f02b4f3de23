package dev.saccade.scene;

/** What a pixel shows. The ids are CamVid's, as in the bundled model. */
public enum Kind {
    SKY(0),
    BUILDING(1),
    POLE(2),
    ROAD(3),
    PAVEMENT(4),
    TREE(5),
    SIGN(6),
    FENCE(7),
    CAR(8),
    PEDESTRIAN(9),
    BICYCLIST(10);

    private final int id;

    Kind(int id) {
        this.id = id;
    }

    /** The class id in a label image. */
    public int id() {
        return id;
    }
}
