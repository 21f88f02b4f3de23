package dev.saccade.cli.site;

/** A part of a service that follows the cameras file. An edit is put in force only if every part has prepared for it. */
public interface SiteListener {
    /**
     * Does all that may fail or take long, and changes nothing that is running. It is also called now and then with a
     * site that has not changed, since the files that it names may have.
     *
     * @throws IllegalArgumentException saying why the site cannot be put in force
     */
    Change prepare(Site site);

    /** What has been prepared. Exactly one of the two is run. */
    record Change(Runnable commit, Runnable discard) {
        /** There is nothing to do. */
        public static final Change NONE = new Change(() -> {}, () -> {});
    }
}
