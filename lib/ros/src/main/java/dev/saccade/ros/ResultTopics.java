package dev.saccade.ros;

import java.util.regex.Pattern;

/** Recognises Saccade's own results in a recording, such as a merged file or one made while Saccade ran on the robot. */
public final class ResultTopics {
    private static final String PREVIOUS = "/previous";
    private static final Pattern RESULT =
            Pattern.compile("(" + PREVIOUS + "){0,100}/saccade/.+/(mask|confidence|overlay/compressed|label_info)");

    private ResultTopics() {}

    /** Whether a topic holds the results of an earlier run. */
    public static boolean isResult(String topic) {
        return RESULT.matcher(topic).matches();
    }

    /** A source topic's name beside new results. Earlier results move under {@code /previous}, so the two never mix. */
    public static String besideNewResults(String topic) {
        return isResult(topic) ? PREVIOUS + topic : topic;
    }
}
