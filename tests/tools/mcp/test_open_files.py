"""Many servers fit under a low limit on open files, which commands still get."""

import resource

from tests.support.world import call
from tests.tools.mcp.small import notices, offered

# A shell starts in a tenth of the time that Python takes.
SERVER = r"""
while read -r line; do
    id=${line#*\"id\":}; id=${id%%[,\}]*}
    case $line in
        *'"initialize"'*) answer='"result":{"protocolVersion":"2025-06-18",
            "capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
        *'"tools/list"'*) answer='"result":{"tools":[{"name":"t",
            "inputSchema":{"type":"object"}}]}' ;;
        *'"id":'*) answer='"error":{"code":-32601,"message":"no"}' ;;
        *) continue ;;
    esac
    echo '{"jsonrpc":"2.0","id":'$id,$answer'}'
done
"""


def test_thirty_servers_start_in_each_of_three_sessions(world):
    args = ["-f", str(world.write("server.sh", SERVER))]
    servers = [{"name": f"s{n}", "command": "bash", "args": args, "env": []} for n in range(30)]
    world.settings(permissions={"allow": ["bash"]})
    world.script(call("bash", command="ulimit -Sn"), "done")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        client = world.connect()
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    for _ in range(3):
        client.new(mcpServers=servers)
        client.prompt()
        assert notices(world, client.session) == []
        assert len(offered(world, client.session)) == 30
        assert world.results(client.session)[0]["text"].split()[0] == "256"
