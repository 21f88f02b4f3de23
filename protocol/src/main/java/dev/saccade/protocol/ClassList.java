package dev.saccade.protocol;

import java.util.List;

/** What a camera's class ids mean. The id is the index in both lists; a colour is {@code #rrggbb}. */
public record ClassList(String model, List<String> names, List<String> colours) {}
