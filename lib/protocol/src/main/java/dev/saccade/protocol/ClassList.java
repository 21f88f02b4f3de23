package dev.saccade.protocol;

import java.util.List;

/** What a camera's class ids mean. The id is the index in both lists; a colour is {@code #rrggbb}. */
public record ClassList(String model, List<String> names, List<String> colours) {
    /** Refuses a list that lacks a field or has a colour in another form, as one read from a topic might. */
    public ClassList {
        if (model == null || names == null || colours == null) {
            throw new IllegalArgumentException("a class list needs model, names and colours");
        }
        names = List.copyOf(names);
        colours = List.copyOf(colours);
        if (!colours.stream().allMatch(colour -> colour.matches("#\\p{XDigit}{6}"))) {
            throw new IllegalArgumentException("a class list's colours are written as #rrggbb");
        }
    }
}
