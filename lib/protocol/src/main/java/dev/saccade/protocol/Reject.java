package dev.saccade.protocol;

/** Why a record was refused, and where it is. */
public record Reject(String camera, String reason, String topic, int partition, long offset) {}
