from copydesk.cancellation import Cancellation
from copydesk.deadlines import deadline
from support.services import until


def test_only_a_block_that_overruns_is_cancelled():
    patient, finished, late = Cancellation(), Cancellation(), Cancellation()
    with deadline(3600, patient):
        with deadline(0.5, finished):
            pass
        with deadline(0.6, late):
            until(lambda: late.requested)
    assert (patient.requested, finished.requested) == (False, False)
