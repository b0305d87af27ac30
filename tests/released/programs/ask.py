import nod

print(nod.ask("What does this project do?").text)
