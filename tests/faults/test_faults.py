from tests.faults import harness


def test_two_servers_come_through_each_kind_of_fault(tmp_path, cluster):
    cluster.start()
    seen = harness.run(tmp_path.resolve(), cluster, count=3, seed=1)
    assert (seen["kill"], seen["pause"], seen["restart"]) == (1, 1, 1)
