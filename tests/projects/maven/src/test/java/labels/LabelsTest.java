package labels;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class LabelsTest {
    @Test
    public void emptyLabelIsUntitled() {
        assertEquals("untitled", Labels.shown(""));
    }
}
